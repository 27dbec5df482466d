"""Ties decisions to images by content, so that they follow a file that is moved or renamed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from relook.core.collection import Collection
from relook.core.decisions import Content, Decision
from relook.formats.boxes import overlap
from relook.images.content import content_keys

SAME_BOX = 0.7
"""The overlap at which a box that has moved is still around the same thing."""

CROWD = 500


class Locator:
    def __init__(self, collection: Collection, may_search: bool) -> None:
        """Without `may_search`, no image is touched but those shown, unless one is gone or excluded."""
        self._collection = collection
        self._may_search = may_search
        self._files_by_key: dict[int, dict[str | None, list[str]]] = {}
        self._found: dict[Content, str | None] = {}
        self.edited: set[Content] = set()
        """Images whose bytes have changed since they were described."""

    @cached_property
    def index_of(self) -> dict[str, int]:
        return dict(zip(self._collection.items, range(len(self._collection)), strict=True))

    def warm_up(self) -> None:
        """Do now the work that the first save would otherwise wait for."""
        _ = self.index_of, self._may_search and self._files_by_size

    def describe(self, indices: Sequence[int], excluding: bool) -> list[Content | None]:
        """What to store with a decision on each of these items.

        Where many files share one size, as bitmaps do, only an exclusion is worth reading them all:
        it may be of a duplicate that is then deleted, and the copy that stays must not go too.
        """
        files = [self._collection.files[index] for index in indices]
        contents: list[Content | None] = []
        for file, key in zip(files, self._keys(files), strict=True):
            size = self._size(file)
            if key is None or size is None:
                contents.append(None)
                continue
            search = excluding or (self._may_search and len(self._files_by_size.get(size, ())) <= CROWD)
            twins = tuple(f for f in self._copies(key, size) if f != file) if search else None
            contents.append(content := Content(file, key, size, twins))
            self._found[content] = file
        return contents

    def locate(self, decisions: Sequence[Decision]) -> list[int | None]:
        """The item that each decision is about now, or None if it has left the collection."""
        self._trace(d for d in decisions if d.content and d.content not in self._found)
        return [self._locate(decision) for decision in decisions]

    def _locate(self, decision: Decision) -> int | None:
        content = decision.content
        if content is None:
            return self._item(decision.item, decision)
        file = self._found[content]
        return None if file is None else self._item(file + decision.item.removeprefix(content.file), decision)

    def _item(self, name: str, decision: Decision) -> int | None:
        """The item of that name or, where a box was nudged in an annotation tool, the one box like it."""
        # An excluded box may be a duplicate that has been removed. The one that stays must not go too.
        if name in self.index_of or self._collection.boxes is None or decision.answer == "excluded":
            return self.index_of.get(name)
        items, tags = self._collection.items, self._collection.tags
        alike = [
            index
            for index in self._items_in.get(name.rpartition("#")[0], [])
            if tags[index] in (decision.source, decision.after) and overlap(name, items[index]) >= SAME_BOX
        ]
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _items_in(self) -> dict[str, list[int]]:
        items = defaultdict(list)
        for index, file in enumerate(self._collection.files):
            items[file].append(index)
        return items

    def _trace(self, decisions: Iterable[Decision]) -> None:
        by_content = {decision.content: decision for decision in decisions if decision.content}
        keys = self._keys([content.file for content in by_content])
        moved: dict[str, str] = {}
        stranded = []
        for (content, decision), key in zip(by_content.items(), keys, strict=True):
            self._found[content] = content.file
            if key == content.key and decision.item in self.index_of:
                continue
            taken = {moved.get(twin) for twin in content.twins or ()}.union(content.twins or ())
            if places := [
                file for file in self._copies(content.key, content.size_bytes) if file not in taken
            ]:
                self._found[content] = moved[content.file] = max(
                    places, key=lambda f: self._likeness(f, decision)
                )
            elif key is not None:
                stranded.append(content)
        arrivals = set(moved.values())
        for content in stranded:
            if content.file in arrivals:
                self._found[content] = None  # Another image has taken over its name.
            else:
                self.edited.add(content)

    def _likeness(self, file: str, decision: Decision) -> tuple[bool, bool]:
        """Chooses among identical copies that all moved."""
        index = self.index_of.get(file)
        same_tags = index is not None and self._collection.tags[index] == decision.source
        return PurePosixPath(file).name == PurePosixPath(decision.item).name, same_tags

    def _copies(self, key: str, size: int) -> list[str]:
        if size not in self._files_by_key:
            # Only files of the same size can match, so the rest are never read.
            files = self._files_by_size.get(size, [])
            self._files_by_key[size] = defaultdict(list)
            for file, file_key in zip(files, self._keys(files), strict=True):
                self._files_by_key[size][file_key].append(file)
        return self._files_by_key[size][key]

    @cached_property
    def _files_by_size(self) -> dict[int | None, list[str]]:
        files = defaultdict(list)
        for file in dict.fromkeys(self._collection.files):
            files[self._size(file)].append(file)
        return files

    def _path(self, file: str) -> Path:
        return self._collection.elsewhere.get(file) or self._collection.root / file

    def _keys(self, files: Sequence[str]) -> list[str | None]:
        return content_keys([self._path(file) for file in files]) if files else []

    def _size(self, file: str) -> int | None:
        try:
            return self._path(file).stat().st_size
        except (OSError, ValueError):
            return None
