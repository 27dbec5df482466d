"""One item's tags and verdicts, worked out from its source tags and its decisions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from relook.core.decisions import Action, Decision


class Verdict(NamedTuple):
    """A reviewer settled one tag. Whether it is there now is read from the item's tags."""

    was_present: bool
    asked: bool
    sampled: bool
    gaze: float | None
    action_id: int


@dataclass
class ItemState:
    tags: tuple[str, ...]
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    skipped: set[str] = field(default_factory=set)
    second_look: set[str] = field(default_factory=set)
    machine: set[str] = field(default_factory=set)
    """Tags from Relook's own tagger that nobody has confirmed."""
    excluded: bool = False

    def tags_before_review(self) -> tuple[str, ...]:
        kept = [tag for tag in self.tags if tag not in self.verdicts]
        return (*kept, *(tag for tag, verdict in self.verdicts.items() if verdict.was_present))


def replay(source: tuple[str, ...], steps: Iterable[tuple[Action, Decision]], one_tag: bool) -> ItemState:
    """The source may have changed since the decisions were made. They win on the tags they settled."""
    state = ItemState(source)
    for action, decision in steps:
        if decision.answer == "machine":
            state.tags = state.tags or decision.after
            state.machine = set(decision.after) - set(source)
        elif decision.answer == "renamed":
            _rename(state, decision, action.renamed, source)
        elif decision.answer == "restored":
            if not one_tag or state.tags == decision.before:
                state.tags = carry_over(state.tags, decision.before, decision.after)
        else:
            _answer(state, action, decision, one_tag)
    if one_tag:
        _forget_replaced(state)
    return state


def _forget_replaced(state: ItemState) -> None:
    """A tag that was taken off, where the source has since given another, is no second tag of the item."""
    for tag, verdict in list(state.verdicts.items()):
        if verdict.was_present and tag not in state.tags and len(state.tags_before_review()) > 1:
            del state.verdicts[tag]


def carry_over(tags: Sequence[str], before: Sequence[str], after: Sequence[str]) -> tuple[str, ...]:
    """Make in `tags` the change that turned `before` into `after`."""
    if set(tags) == set(before):
        return tuple(after)
    kept = [tag for tag in tags if tag in after or tag not in before]
    return tuple(dict.fromkeys([*kept, *(tag for tag in after if tag not in before)]))


def _answer(state: ItemState, action: Action, decision: Decision, one_tag: bool) -> None:
    asked, before, after = decision.tag, decision.before, decision.after
    state.excluded = decision.answer == "excluded"
    settled = [tag for tag in (*before, *after) if (tag in before) != (tag in after)]
    if asked is not None:
        state.second_look.discard(asked)
        if decision.answer == "skipped":
            state.skipped.add(asked)
        elif decision.answer == "second look":
            state.second_look.add(asked)
        elif not state.excluded and asked not in settled:
            settled.insert(0, asked)
    if action.kind == "edit" and not state.excluded:
        # Setting an item's tags by hand also answers the cards that were skipped on it.
        settled += sorted(state.skipped.difference(settled))
    wanted = [tag for tag in after if tag in settled]
    if set(state.tags) == set(before) or (one_tag and wanted):
        state.tags = after
    else:
        kept = [tag for tag in state.tags if tag in after or tag not in settled]
        state.tags = tuple(dict.fromkeys([*kept, *wanted]))
    for tag in settled:
        verdict = Verdict(
            tag in before, tag == asked, tag == asked and action.kind == "audit", None, action.id
        )
        state.verdicts.setdefault(tag, verdict._replace(gaze=decision.gaze) if tag == asked else verdict)
        state.skipped.discard(tag)
        state.second_look.discard(tag)
        state.machine.discard(tag)


def _rename(state: ItemState, decision: Decision, renamed: dict[str, str], source: tuple[str, ...]) -> None:
    old = state.tags
    # A tag that the source has dropped since must not come back under its new name.
    held = {*source, *old, *(renamed.get(tag, tag) for tag in old)}
    state.tags = tuple(tag for tag in carry_over(old, decision.before, decision.after) if tag in held)
    # Where two tags merge, "not Dog" says nothing against a "dog" that is still there.
    state.verdicts = {
        renamed.get(tag, tag): verdict
        for tag, verdict in state.verdicts.items()
        if (tag in old) == (renamed.get(tag, tag) in state.tags)
    }
    for tags in (state.skipped, state.second_look, state.machine):
        new = {renamed.get(tag, tag) for tag in tags}.difference(state.verdicts)
        tags.clear()
        tags.update(new)
