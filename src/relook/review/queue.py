"""Keeps rankers in step with the decisions and the features, and turns names into indices for them."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import cast

import numpy as np
from scipy.sparse import csr_array

from relook.core.errors import RelookError
from relook.core.evidence import Evidence, Feedback
from relook.ranking.default import DefaultRanker
from relook.ranking.protocol import Ranker
from relook.ranking.rankers import RANKERS
from relook.review.ledger import Ledger

VERDICT, SKIPPED, SECOND_LOOK, EXCLUDED = range(4)
ROW = np.dtype(
    [
        ("kind", np.int8),
        ("action", np.int64),
        ("item", np.int32),
        ("tag", np.int32),
        ("present", bool),
        ("was_present", bool),
        ("asked", bool),
        ("sampled", bool),
        ("gaze", np.float32),
    ]
)


def tag_matrix(tags: Sequence[Sequence[str]], tag_ids: dict[str, int]) -> csr_array:
    """Which item has which tag: boolean, shape (items, tags)."""
    columns = np.fromiter(map(tag_ids.__getitem__, chain.from_iterable(tags)), np.int32)
    starts = np.zeros(len(tags) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, tags), np.int32), out=starts[1:])
    matrix = csr_array((np.ones(len(columns), bool), columns, starts), shape=(len(tags), len(tag_ids)))
    matrix.sum_duplicates()
    return matrix


def check_ranker(name: str) -> None:
    if not isinstance(name, str) or name not in RANKERS:
        raise RelookError(f'There is no ranker "{name}". Choose from: {", ".join(RANKERS)}.')


@dataclass
class _Built:
    ranker: Ranker
    learned: Feedback | None = None


class Queue:
    """Hold `lock` around every use, except `rebuild`."""

    def __init__(
        self,
        ledger: Ledger,
        evidence: Callable[[Sequence[str]], Evidence],
        unreadable: Callable[[], dict[int, str]],
    ) -> None:
        self.ledger = ledger
        self.lock = threading.RLock()
        self._evidence = evidence
        self._unreadable = unreadable
        self._reshaped = -1
        self._built: dict[tuple[str, int], _Built] = {}
        self._followed = 0
        self._feedback: Feedback | None = None
        self.rows: np.ndarray = np.empty(0, ROW)
        self.sync()

    def sync(self) -> None:
        """Catch up with the log."""
        self.ledger.sync()
        if self._reshaped != self.ledger.reshaped or any(
            map(self._came_otherwise, self.ledger.touched[self._followed :])
        ):
            self._start_anew()
        touched = set(self.ledger.touched[self._followed :])
        self._followed = len(self.ledger.touched)
        if touched:
            kept = self.rows[~np.isin(self.rows["item"], list(touched))]
            fresh = np.array([row for index in sorted(touched) for row in self._rows_of(index)], ROW)
            rows = np.concatenate([kept, fresh])
            self.rows = rows[np.lexsort((rows["tag"], rows["item"], rows["action"]))]
            self._feedback = None

    def _came_otherwise(self, index: int) -> bool:
        """An undo may uncover other tags than `given` holds, if the source or a colleague changed them."""
        row = self.given.indices[self.given.indptr[index] : self.given.indptr[index + 1]]
        return {self.vocabulary[tag] for tag in row} != set(self.ledger.states[index].tags_before_review())

    def _start_anew(self) -> None:
        ledger = self.ledger
        tags = list(ledger.collection.tags)
        for index, state in ledger.states.items():
            tags[index] = state.tags_before_review()
        renamed = ledger.renamed()
        declared = (renamed.get(tag, tag) for tag in ledger.collection.declared_tags)
        self.vocabulary: list[str] = sorted({*declared, *chain.from_iterable(set(tags))})
        self.tag_ids = {tag: index for index, tag in enumerate(self.vocabulary)}
        self.given = tag_matrix(tags, self.tag_ids)
        """The tags that items had before any verdict."""
        self.rows = np.empty(0, ROW)
        self._feedback = None
        self._set_aside = 0
        self._followed = 0
        self._built = {}
        self._reshaped = ledger.reshaped

    def known(self, tag: str) -> int:
        if not isinstance(tag, str):
            raise RelookError(f"Name one tag, as text, not {tag!r}.")
        if tag not in self.tag_ids:
            raise RelookError(f'There is no tag "{tag}" in this collection.')
        return self.tag_ids[tag]

    def tags_in_use(self) -> list[str]:
        """The vocabulary, less the tags that a reviewer made and then took back."""
        width = self.given.shape[1]
        made = np.unique(self.rows["tag"][self.rows["present"] & (self.rows["tag"] >= width)])
        return self.vocabulary[:width] + [self.vocabulary[tag] for tag in made]

    def tag_id(self, tag: str) -> int:
        """A new tag joins the end of the vocabulary, so that indices stay as rankers know them."""
        if tag not in self.tag_ids:
            self.tag_ids[tag] = len(self.vocabulary)
            self.vocabulary.append(tag)
        return self.tag_ids[tag]

    def _rows_of(self, index: int) -> list[tuple]:
        state = self.ledger.states[index]
        rows: list[tuple] = [
            (
                VERDICT,
                v.action_id,
                index,
                self.tag_id(tag),
                tag in state.tags,
                *v[:3],
                np.nan if v.gaze is None else v.gaze,
            )
            for tag, v in state.verdicts.items()
        ]
        others = [(SKIPPED, self.tag_id(tag)) for tag in sorted(state.skipped)]
        others += [(SECOND_LOOK, self.tag_id(tag)) for tag in sorted(state.second_look)]
        others += [(EXCLUDED, 0)] * state.excluded
        action = self.ledger.changed_at[index]
        return rows + [(kind, action, index, tag, False, False, False, False, np.nan) for kind, tag in others]

    def rows_of_kind(self, *kinds: int) -> np.ndarray:
        return self.rows[np.isin(self.rows["kind"], kinds)]

    def feedback(self) -> Feedback:
        unreadable = self._unreadable()
        if self._feedback is None or self._set_aside != len(unreadable):
            verdicts, waiting = self.rows_of_kind(VERDICT), self.rows_of_kind(SKIPPED, SECOND_LOOK)
            columns = ("item", "tag", "present", "asked", "sampled", "gaze")
            items, tags, present, asked, sampled, gaze = (verdicts[name].copy() for name in columns)
            skipped = np.column_stack([waiting["item"], waiting["tag"]])
            excluded = np.union1d(self.rows_of_kind(EXCLUDED)["item"], np.fromiter(unreadable, np.int32))
            self._feedback = Feedback(items, tags, present, asked, sampled, gaze, skipped, excluded)
            self._set_aside = len(unreadable)
        return self._feedback

    def ranker(self, name: str, seed: int) -> Ranker:
        """The ranker of that name, having learned from every decision so far."""
        if (name, seed) not in self._built:
            self._built[name, seed] = _Built(self._build(name, seed, self.given, self.vocabulary))
        built, feedback = self._built[name, seed], self.feedback()
        if built.learned is not feedback:
            built.ranker.learn(feedback)
            built.learned = feedback
        return built.ranker

    def judge(self) -> DefaultRanker:
        """The default ranker, which also estimates errors. One that a review has built will do."""
        seed = next((seed for name, seed in self._built if name == "default"), 0)
        return cast(DefaultRanker, self.ranker("default", seed))

    def rebuild(self) -> None:
        """Build the rankers anew on the latest features. Pages keep turning on the old ones meanwhile."""
        with self.lock:
            keys, given, vocabulary, feedback = (
                list(self._built),
                self.given,
                self.vocabulary,
                self.feedback(),
            )
        for name, seed in keys:
            ranker = self._build(name, seed, given, vocabulary)
            ranker.learn(feedback)
            with self.lock:
                if self.given is given:
                    self._built[name, seed] = _Built(ranker, feedback)

    def _build(self, name: str, seed: int, given: csr_array, vocabulary: list[str]) -> Ranker:
        return RANKERS[name](given, self._evidence(vocabulary[: given.shape[1]]), seed)
