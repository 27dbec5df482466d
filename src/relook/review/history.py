"""The log as a person reads it: past decisions, net changes, and clashes with changes made outside."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from relook.core.decisions import Action, Answer, Decision
from relook.core.errors import RelookError, counted
from relook.formats.table.cells import Style
from relook.loading.spreadsheet import write_csv
from relook.loading.text import read_lines
from relook.review.ledger import Ledger

CHANGES_HEADER = ("file", "item", "before", "after", "excluded", "reviewer", "time")


@dataclass(frozen=True)
class Entry:
    """One decision, or in a list of changes all that happened to one item."""

    index: int
    item: str
    file: str
    tag: str | None
    """The tag that the card asked about."""
    answer: Answer
    before: list[str]
    after: list[str]
    reviewer: str
    at: str
    tags: list[str]
    """The item's tags now."""
    excluded: bool
    """The item is excluded now."""


@dataclass(frozen=True)
class Conflict:
    """An item that changed outside Relook after a decision on it. The decision stands until it is revised."""

    index: int
    item: str
    reason: str
    source: list[str]
    """Its tags in the user's files now."""
    tags: list[str]
    """Its tags as corrected."""


def _entry(ledger: Ledger, index: int, action: Action, decision: Decision) -> Entry:
    collection, state = ledger.collection, ledger.state(index)
    return Entry(
        index,
        collection.items[index],
        collection.files[index],
        decision.tag,
        decision.answer,
        list(decision.before),
        list(decision.after),
        action.reviewer,
        action.at,
        list(state.tags),
        state.excluded,
    )


def entries(ledger: Ledger, changes_only: bool) -> Iterator[Entry]:
    """Answers to cards and edits that stand, newest first."""
    for action in reversed(ledger.standing.values()):
        if action.page or action.kind == "edit":
            for index, decision in ledger.located(action):
                if not changes_only or decision.answer not in ("confirmed", "second look"):
                    yield _entry(ledger, index, action, decision)


def changes(ledger: Ledger) -> list[Entry]:
    """Each item that ends up other than it began, with whoever changed it last."""
    found = []
    for index, state in sorted(ledger.states.items()):
        steps, source = ledger.steps[index], ledger.collection.tags[index]
        # An export in place moves the source on, and the change should still be on record.
        before = source if set(source) != set(state.tags) or not steps else steps[0][1].before
        if state.excluded or set(before) != set(state.tags):
            action, decision = max(
                reversed(steps), key=lambda s: s[1].changes_tags or s[1].answer == "excluded"
            )
            found.append(_entry(ledger, index, action, decision._replace(before=before, after=state.tags)))
    return found


def absent_changes(ledger: Ledger) -> list[str]:
    """A line for an export, if some fixes are to items that have left the collection."""
    items = {
        decision.item: None
        for action in ledger.standing.values()
        for place, decision in zip(ledger.places[action.id], action.decisions, strict=True)
        if place is None and decision.answer == "changed"
    }
    if not items:
        return []
    return [f"The fixes to {counted(list(items), 'item')} are left out: no longer in the collection."]


def write_changes(changes: list[Entry], to: Path | TextIO) -> None:
    # The list is no tag file, so writing it over one would lose the tags.
    if isinstance(to, Path) and to.is_file() and read_lines(to)[:1] not in ([], [",".join(CHANGES_HEADER)]):
        raise RelookError(f"{to} holds something other than a list of changes. Choose another name.")
    rows = (
        (
            e.file,
            e.item,
            Style().join(e.before),
            Style().join(e.after),
            "yes" if e.excluded else "",
            e.reviewer,
            e.at,
        )
        for e in changes
    )
    write_csv(to, CHANGES_HEADER, rows)


def conflicts(ledger: Ledger) -> list[Conflict]:
    found = []
    for index in sorted(ledger.changed_outside):
        source, tags = ledger.collection.tags[index], ledger.state(index).tags
        last = ledger.steps[index][-1][1]
        if last.content in ledger.locator.edited:
            reason = "The image was edited after it was reviewed."
        elif set(source) != set(tags) and all(set(source) != set(d.after) for _, d in ledger.steps[index]):
            reason = "Its tags were changed outside Relook after it was reviewed."
        else:
            continue
        found.append(Conflict(index, ledger.collection.items[index], reason, list(source), list(tags)))
    return found
