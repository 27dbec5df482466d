"""A review's progress, as figures."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from relook.core.cards import ErrorsLeft
from relook.ranking.default import DefaultRanker
from relook.review import audit
from relook.review.history import Conflict, conflicts
from relook.review.queue import EXCLUDED, SKIPPED, VERDICT, Queue
from relook.review.tags import look_alikes


@dataclass(frozen=True)
class TagStatus:
    tag: str
    items: int
    """How many carry it now."""
    seen: int
    """Cards about it that were answered."""
    fixed: int
    likely_errors: float | None


@dataclass(frozen=True)
class Status:
    items: int
    one_tag: bool
    """Items came with one tag at most, so a fix replaces the tag."""
    cards_seen: int
    errors_fixed: int
    skipped: int
    excluded: int
    machine_tagged: int
    """Items with a tag from Relook's own tagger that nobody has confirmed."""
    errors_left: ErrorsLeft | None
    """None until there are features to judge by."""
    audit: audit.AuditBound | None
    tags: list[TagStatus]
    curve: list[tuple[int, int]]
    """Cards seen and errors fixed so far, after each page or edit."""
    confusions: list[tuple[str, str, int]]
    """A tag, the tag that replaced it, and how often; the commonest first."""
    look_alikes: list[list[str]]
    """Tags that differ only in case or spacing; in each set, the commonest first."""
    conflicts: list[Conflict]
    unreadable: dict[str, str]
    """Files that were set aside, and why."""
    absent: int
    """Decisions on items that have left the collection. They apply again if the items return."""


def measure(queue: Queue, judge: DefaultRanker | None, unreadable: dict[str, str]) -> Status:
    ledger = queue.ledger
    verdicts = queue.rows_of_kind(VERDICT)
    fixes = _fixes(verdicts, ledger.one_tag)
    tags = _by_tag(queue, verdicts, fixes, judge)
    curve = _curve(queue, fixes)
    return Status(
        items=len(ledger.collection),
        one_tag=ledger.one_tag,
        cards_seen=curve[-1][0] if curve else 0,
        errors_fixed=len(fixes),
        skipped=len(queue.rows_of_kind(SKIPPED)),
        excluded=len(queue.rows_of_kind(EXCLUDED)),
        machine_tagged=sum(1 for state in ledger.states.values() if state.machine),
        errors_left=judge.errors_left() if judge else None,
        audit=audit.bound(queue, sum(row.items for row in tags)),
        tags=tags,
        curve=curve,
        confusions=_confusions(verdicts, queue.vocabulary),
        look_alikes=look_alikes(row.tag for row in sorted(tags, key=lambda row: -row.items) if row.items),
        conflicts=conflicts(ledger),
        unreadable=unreadable,
        absent=sum(ledger.places[action_id].count(None) for action_id in ledger.standing),
    )


def _fixes(verdicts: np.ndarray, one_tag: bool) -> np.ndarray:
    """One row an error. Where a fix replaces the tag, taking one off and putting one on is one error."""
    fixes = verdicts[verdicts["present"] != verdicts["was_present"]]
    if one_tag:
        fixes = fixes[np.argsort(fixes["present"], kind="stable")]
        return fixes[np.unique(fixes["item"], return_index=True)[1]]
    return fixes


def _by_tag(
    queue: Queue, verdicts: np.ndarray, fixes: np.ndarray, judge: DefaultRanker | None
) -> list[TagStatus]:
    def count(tags: np.ndarray) -> np.ndarray:
        return np.bincount(tags, minlength=len(queue.vocabulary))

    tags = verdicts["tag"]
    items = (
        count(queue.given.indices) + count(tags[verdicts["present"]]) - count(tags[verdicts["was_present"]])
    )
    likely: list[float | None] = [None] * len(items)
    if judge:
        expected = judge.expected_errors()
        likely = np.pad(expected, (0, len(items) - len(expected))).tolist()
    columns = items.tolist(), count(tags[verdicts["asked"]]).tolist(), count(fixes["tag"]).tolist(), likely
    rows = dict(zip(queue.vocabulary, map(TagStatus, queue.vocabulary, *columns), strict=True))
    return [rows[tag] for tag in sorted(queue.tags_in_use(), key=str.casefold)]


def _curve(queue: Queue, fixes: np.ndarray) -> list[tuple[int, int]]:
    actions = [action for action in queue.ledger.standing.values() if action.page or action.kind == "edit"]
    seen = np.cumsum([len(action.decisions) if action.page else 0 for action in actions])
    fixed = np.searchsorted(np.sort(fixes["action"]), [action.id for action in actions], side="right")
    return list(zip(seen.tolist(), fixed.tolist(), strict=True))


def _confusions(verdicts: np.ndarray, vocabulary: list[str]) -> list[tuple[str, str, int]]:
    def alone(rows: np.ndarray) -> np.ndarray:
        _, firsts, counts = np.unique(rows["item"], return_index=True, return_counts=True)
        return rows[firsts[counts == 1]]

    removed = alone(verdicts[verdicts["was_present"] & ~verdicts["present"]])
    added = alone(verdicts[verdicts["present"] & ~verdicts["was_present"]])
    _, old, new = np.intersect1d(removed["item"], added["item"], return_indices=True)
    pairs = Counter(zip(removed["tag"][old].tolist(), added["tag"][new].tolist(), strict=True))
    return [(vocabulary[old], vocabulary[new], count) for (old, new), count in pairs.most_common()]
