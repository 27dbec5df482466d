"""A collection with its decisions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, Self, TextIO

import numpy as np

from relook import formats
from relook.core.cards import Card, ErrorsLeft
from relook.core.collection import Collection
from relook.core.errors import RelookError
from relook.core.evidence import Evidence
from relook.core.progress import Progress, silent
from relook.images.indexer import Indexer
from relook.images.settings import IndexSettings
from relook.review import edits, history, pages, tagging
from relook.review.arguments import check_mapping, reviewer_name, whole_number
from relook.review.history import Entry
from relook.review.indexing import Indexing, IndexingState
from relook.review.leases import Leases
from relook.review.ledger import Ledger
from relook.review.loop import Review
from relook.review.moves import Locator
from relook.review.queue import Queue, check_ranker
from relook.review.status import Status, measure
from relook.review.supplied import Supplied
from relook.review.tags import vocabulary_from
from relook.store.log import Log

CLOSE_TIMEOUT_S = 10.0


class Project:
    """Get one from `relook.open`. Safe to share among threads, and to open in several processes."""

    def __init__(
        self,
        collection: Collection,
        folder: Path | None,
        settings: IndexSettings | None = None,
        supplied: Supplied | None = None,
        before_saving: Callable[[], object] = lambda: None,
    ) -> None:
        """With no folder, decisions last only until the project is closed."""
        self.collection = collection
        self.folder = folder
        self._supplied = supplied or Supplied()
        self._settings = settings or IndexSettings()
        self._indexer = None if self._supplied.looks else Indexer(collection, self._settings)
        self._set_aside: dict[int, str] = {}
        self._log = Log(folder, before_saving)
        self._ledger = Ledger(
            collection, self._log, Locator(collection, may_search=self._indexer is not None)
        )
        self._queue = Queue(self._ledger, self._evidence, self._unreadable)
        self._indexing = Indexing(self._indexer, self._queue)
        self._leases = Leases()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._indexing.stop(CLOSE_TIMEOUT_S)
        with self._queue.lock:
            self._log.close()

    def subset(self, indices: Sequence[int], tags: Sequence[tuple[str, ...]]) -> "Project":
        """A project of just these items, with other tags, whose decisions are not kept."""
        whole = self.collection
        part = Collection(
            whole.root,
            items=[whole.items[index] for index in indices],
            files=[whole.files[index] for index in indices],
            tags=tags,
            boxes=None if whole.boxes is None else [whole.boxes[index] for index in indices],
            declared_tags=self.vocabulary,
            elsewhere={whole.files[index]: whole.path(index) for index in indices},
        )
        return Project(part, None, self._settings, self._supplied.subset(indices))

    def index(self, quick: bool = False, progress: Progress = silent) -> None:
        """Compute all features now. `quick` stops after the first pass."""
        self._indexing.run(quick, progress)

    def index_in_background(self, progress: Progress = silent) -> None:
        """Start on the features. The first page of a review does this by itself."""
        self._indexing.start(progress)

    def prepare(self, ranker: str = "default", progress: Progress = silent) -> None:
        """Wait until that ranker has enough features for a first page."""
        check_ranker(ranker)
        if ranker == "default":
            self._indexing.wait_until_ready()
        elif ranker == "picsom":
            self._indexing.describe(progress)

    @property
    def indexing(self) -> IndexingState:
        return self._indexing.state

    def review(
        self,
        page_size: int = 24,
        tag: str | None = None,
        ranker: str | None = None,
        reviewer: str | None = None,
        seed: int | None = 0,
        audit: bool = False,
    ) -> Review:
        """Start a review, of one tag or of all. An `audit` shows a random sample in place of the queue."""
        ranker = ranker or "default"
        check_ranker(ranker)
        with self._current() as queue:
            self._ledger.locator.warm_up()
            return Review(
                queue,
                self._leases,
                lambda: self.prepare(ranker),
                page_size=page_size,
                tag=tag,
                ranker=ranker,
                reviewer=reviewer_name(reviewer),
                seed=seed,
                audit=audit,
            )

    def suspects(self, count: int, tag: str | None = None) -> list[Card]:
        """The `count` open cards that are likeliest to need a change, likeliest first."""
        count = whole_number("count", count)
        self._finish_first_pass()
        with self._current() as queue:
            judge, of_tag = queue.judge(), None if tag is None else queue.known(tag)
            top = pages.questions(queue, judge.top(count, of_tag, with_twins=False))
            return pages.cards_for(queue, judge, sorted(top, key=lambda question: -question.probability))

    def errors_left(self) -> ErrorsLeft:
        """How many errors remain: an estimate, and a 90% interval."""
        self._finish_first_pass()
        with self._current() as queue:
            return queue.judge().errors_left()

    def status(self) -> Status:
        """Progress so far. It never waits for features."""
        with self._current() as queue:
            judged = self.indexing.ready and len(self._unreadable()) < len(self.collection)
            return measure(queue, queue.judge() if judged else None, self.unreadable)

    def examples(self, tag: str, count: int) -> list[int]:
        """Indices of typical items that carry the tag."""
        with self._current() as queue:
            if tag not in queue.tag_ids or not self.indexing.ready:
                return []
            return np.asarray(queue.judge().examples(queue.tag_ids[tag], count), int).tolist()

    @property
    def vocabulary(self) -> list[str]:
        with self._current() as queue:
            return queue.tags_in_use()

    @property
    def as_of(self) -> int:
        """The place in the log. `revise` takes it, to refuse an edit made on an outdated view."""
        with self._current():
            return self._ledger.last_id

    def tags(self) -> dict[str, list[str]]:
        """Each item's tags, as corrected."""
        with self._current():
            corrections = self._ledger.corrections()
        pairs = zip(self.collection.items, self.collection.tags, strict=True)
        return {item: list(corrections.tags.get(item, tags)) for item, tags in pairs}

    def excluded(self) -> frozenset[str]:
        """The items that exports leave out."""
        with self._current():
            return self._ledger.corrections().excluded

    def machine_tags(self) -> dict[str, list[str]]:
        """The tags from Relook's own tagger that nobody has confirmed."""
        with self._current():
            states = sorted(self._ledger.states.items())
            return {self.collection.items[i]: sorted(state.machine) for i, state in states if state.machine}

    @property
    def unreadable(self) -> dict[str, str]:
        """Files that were set aside, and why. They keep their tags."""
        return {self.collection.files[index]: reason for index, reason in sorted(self._unreadable().items())}

    def set_aside(self, index: int, reason: str) -> None:
        """Stop asking about an item whose image turned out to be unreadable when it was shown."""
        self._set_aside[index] = reason

    def history(self, limit: int = 100, skip: int = 0, changes_only: bool = False) -> list[Entry]:
        """Decisions that stand, newest first."""
        limit, skip = whole_number("limit", limit), whole_number("number to skip", skip)
        with self._current():
            return list(islice(history.entries(self._ledger, changes_only), skip, skip + limit))

    def changes(self) -> list[Entry]:
        """Each item that the review changed or excluded, with who did it and when."""
        with self._current():
            return history.changes(self._ledger)

    def revise(
        self,
        item: str,
        tags: Sequence[str] | None = None,
        excluded: bool | None = None,
        reviewer: str | None = None,
        as_of: int | None = None,
    ) -> None:
        """Set an item's tags, or exclude or readmit it. Any revision settles a conflict on it."""
        with self._current() as queue:
            edits.revise(queue, item, tags, excluded, reviewer_name(reviewer), as_of)

    def rename_tags(self, names: Mapping[str, str], reviewer: str | None = None) -> None:
        """Rename tags everywhere, as one action that can be undone. Renaming to a tag in use merges them."""
        check_mapping("names", names, "{old: new}")
        with self._current() as queue:
            edits.rename(queue, names, reviewer_name(reviewer))

    def tag(
        self,
        vocabulary: Sequence[str] | str | PathLike[str] | None = None,
        several: bool | None = None,
        keep: bool = False,
        progress: Progress = silent,
    ) -> dict[str, list[str]]:
        """Tags for the untagged items, from tag names and from the items already tagged.

        `vocabulary` is a list of tags, or a file of them.
        `several` allows any number of tags an item; by default it follows the tagged items.
        With `keep` the items take these tags, marked as the machine's until someone confirms them.
        """
        names = vocabulary_from(vocabulary)
        self.index(quick=True, progress=progress)
        tags = tagging.propose(self._queue, self._indexer, self._evidence, names, several, progress)
        if keep:
            with self._current() as queue:
                edits.keep_machine_tags(queue, tags)
        return tags

    def export(
        self,
        to: str | PathLike[str] | None = None,
        format: str | None = None,
        in_place: bool = False,
        link: bool = False,
    ) -> list[str]:
        """Write the corrected tags, by default in the source's format. Returns a line for each thing lost."""
        if (to is None) != in_place:
            raise RelookError("Say where the tags go: pass either --to or --in-place.")
        with self._current():
            corrections = self._ledger.corrections()
            absent = history.absent_changes(self._ledger)
        target = None if to is None else Path(to)
        return absent + formats.write(
            self.collection, corrections, target, format=format, in_place=in_place, link=link
        )

    def export_changes(self, to: Path | TextIO) -> None:
        """Write `changes` as CSV."""
        history.write_changes(self.changes(), to)

    def to_python(self) -> Any:
        """For a collection opened from a DataFrame, mapping or list: the same kind of object, corrected."""
        with self._current():
            return formats.to_python(self.collection, self._ledger.corrections())

    @contextmanager
    def _current(self) -> Iterator[Queue]:
        with self._queue.lock:
            self._queue.sync()
            yield self._queue

    def _finish_first_pass(self) -> None:
        """Unless that is under way in the background: then the features so far will do."""
        if self.indexing.running:
            self._indexing.wait_until_ready()
        elif not self.indexing.ready:
            self.index(quick=True)

    def _evidence(self, vocabulary: Sequence[str]) -> Evidence:
        computed = Evidence() if self._indexer is None else self._indexer.evidence(vocabulary)
        return self._supplied.join(computed, vocabulary)

    def _unreadable(self) -> dict[int, str]:
        return self._set_aside | ({} if self._indexer is None else self._indexer.unreadable)
