"""A collection on disk with its own project and cache, for faults to happen to."""

from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from random import Random

from tests.samples import TAGS, draw, open_pictures, write_tags
from tests.store.processes import Process
from tests.store.reviewer import Account, Item, Reviewer, name_of
from tests.web.driving import connect

PAGE_SIZE = 6


class Site:
    def __init__(self, folder: Path, items: int, seed: int, class_folders: bool = False):
        """The tags are in a table, or in the names of class folders."""
        self.folder, self.random, self.class_folders = folder, Random(seed), class_folders
        self.source, self.cache = folder / "photos", folder / "cache"
        self.log = self.source / ".relook" / "decisions.sqlite"
        tags = {}
        for number in range(items):
            tag = TAGS[number % len(TAGS)]
            file = f"{tag if class_folders else 'images'}/{number}.png"
            draw(self.source / file, number)
            tags[file] = [tag]
        if not class_folders:
            write_tags(self.source, tags)
        self.reviewer = Reviewer({name_of(file): Item((*own,)) for file, own in tags.items()}, self.random)

    def run(self, command, *arguments, **options) -> Process:
        quick = ("--encoder", "pixels", "--text-encoder", "none")
        return Process(command, self.source, *quick, *arguments, cache=self.cache, **options)

    def start_server(self) -> Process:
        return self.run("review", "--no-browser", "--port", 0, "--page-size", PAGE_SIZE)

    @contextmanager
    def serving(self):
        with self.start_server() as server:
            link = server.first_line()
            assert link, server.finish()
            with connect(link) as http:
                yield server, http

    def account(self) -> Account:
        """What the project holds, as a new process would find it."""
        with open_pictures(self.source) as project:
            decisions, excluded = Counter(entry.item for entry in project.history(10**9)), project.excluded()
            tags = {item: own for item, own in project.tags().items() if item not in excluded}
        return {name_of(item): Item((*own,), decisions[item]) for item, own in tags.items()}

    def check(self):
        self.reviewer.check(self.account())

    def check_export(self, path: Path):
        """It must hold each item's acknowledged tags, and nothing else."""
        if path.is_dir():
            found = [(file.name, file.parent.name) for file in path.glob("[!.]*/*")]
        else:
            found = [(name_of(file), tag) for file, tag in (row.split(",") for row in _rows(path))]
        assert sorted(found) == sorted(
            (name, *item.tags) for name, item in self.reviewer.accounts[-1].items()
        )


def _rows(table: Path):
    return table.read_text(encoding="utf-8-sig").splitlines()[1:]
