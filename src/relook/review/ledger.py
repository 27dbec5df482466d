"""The collection as the log leaves it. Everything here can be worked out again from the two."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from relook.core.collection import Collection, Corrections
from relook.core.decisions import Action, Answer, Decision
from relook.core.errors import RelookError
from relook.review.item import ItemState, carry_over, replay
from relook.review.moves import Locator
from relook.store.log import Log

UNDOABLE = ("page", "audit", "edit", "rename")


class Ledger:
    def __init__(self, collection: Collection, log: Log, locator: Locator) -> None:
        self.collection = collection
        self.locator = locator
        self._log = log
        self.last_id = 0
        self.standing: dict[int, Action] = {}
        """The actions that were not undone, oldest first."""
        self.places: dict[int, list[int | None]] = {}
        """For each action, the item that each of its decisions is about now."""
        self.pages: dict[str, Action] = {}
        self.steps: dict[int, list[tuple[Action, Decision]]] = defaultdict(list)
        self.states: dict[int, ItemState] = {}
        """Only for items that have, or had, a decision."""
        self.changed_at: dict[int, int] = {}
        self.changed_outside: set[int] = set()
        """Items whose source tags or image differ from what their last decision saw."""
        self.touched: list[int] = []
        """Items in the order that their state changed, for those who follow along."""
        self.reshaped = 0
        """Rises when tags are renamed or come from the tagger, so that rankers must start anew."""
        self._several_machine_tags = False
        self.sync()

    @property
    def one_tag(self) -> bool:
        """No item came with more than one tag, from its source or from Relook's own tagger."""
        return self._came_with_one_tag and not self._several_machine_tags

    @cached_property
    def _came_with_one_tag(self) -> bool:
        return self.collection.one_tag or max(map(len, self.collection.tags), default=0) <= 1

    def state(self, index: int) -> ItemState:
        return self.states.get(index) or ItemState(self.collection.tags[index])

    def index(self, item: str) -> int:
        if item not in self.locator.index_of:
            raise RelookError(f'There is no item "{item}" in this collection.')
        return self.locator.index_of[item]

    def sync(self) -> None:
        """Catch up with the log, which other processes may have added to."""
        actions = self._log.since(self.last_id)
        if not actions:
            return
        places = iter(self.locator.locate([decision for action in actions for decision in action.decisions]))
        touched: set[int] = set()
        for action in actions:
            self.places[action.id] = [next(places) for _ in action.decisions]
            touched |= self._take(action)
        for index in touched:
            source, steps = self.collection.tags[index], self.steps[index]
            self.states[index] = replay(source, steps, self.one_tag)
            self.changed_outside.discard(index)
            if steps and (steps[-1][1].source != source or steps[-1][1].content in self.locator.edited):
                self.changed_outside.add(index)
        self.touched += touched
        self.last_id = actions[-1].id

    def _take(self, action: Action) -> set[int]:
        self.standing[action.id] = action
        if action.page:
            self.pages[action.page] = action
        touched = set()
        for index, decision in self.located(action):
            self.steps[index].append((action, decision))
            touched.add(index)
        if action.kind == "tagging":
            self._several_machine_tags |= any(len(decision.after) > 1 for decision in action.decisions)
        subject = action
        if action.undoes is not None:
            subject = self.standing.pop(action.undoes)
            for index, _ in self.located(subject):
                self.steps[index] = [step for step in self.steps[index] if step[0] is not subject]
                touched.add(index)
        if subject.kind in ("rename", "tagging"):
            self.reshaped += 1
        self.changed_at.update(dict.fromkeys(touched, action.id))
        return touched

    def located(self, action: Action) -> list[tuple[int, Decision]]:
        pairs = zip(self.places[action.id], action.decisions, strict=True)
        return [(index, decision) for index, decision in pairs if index is not None]

    @contextmanager
    def writing(self) -> Iterator[Log]:
        """The state is current inside the block, and holds what was appended after it."""
        with self._log.writing():
            self.sync()
            yield self._log
        self.sync()

    def decisions(self, rows: list[tuple[int, Answer, str | None, tuple[str, ...]]]) -> tuple[Decision, ...]:
        """Complete each (item, answer, asked tag, new tags) with what the log must remember."""
        contents = self.locator.describe([row[0] for row in rows], any(row[1] == "excluded" for row in rows))
        items, source = self.collection.items, self.collection.tags
        return tuple(
            Decision(items[index], answer, tag, self.state(index).tags, after, source[index], content)
            for (index, answer, tag, after), content in zip(rows, contents, strict=True)
        )

    def undo(self, reviewer: str) -> Action | None:
        """Take back the reviewer's last action that stands, and return it."""
        with self.writing() as log:
            own = (
                a for a in reversed(self.standing.values()) if a.reviewer == reviewer and a.kind in UNDOABLE
            )
            action = next(own, None)
            if action is not None:
                # After an export in place, dropping the decision would leave its change in the source.
                restored = self.decisions(
                    [
                        (index, "restored", None, carry_over(self.state(index).tags, d.after, d.before))
                        for index, d in self.located(action)
                        if d.changes_tags
                        and set(self.collection.tags[index]) == set(d.after) != set(d.source)
                        and (not self.one_tag or self.state(index).tags == d.after)
                    ]
                )
                log.append(Action("undo", reviewer, restored, undoes=action.id))
        return action

    def renamed(self) -> dict[str, str]:
        """Each tag that was renamed, and its name now."""
        names: dict[str, str] = {}
        for action in self.standing.values():
            if action.renamed:
                names = action.renamed | {old: action.renamed.get(new, new) for old, new in names.items()}
        return {old: new for old, new in names.items() if old != new}

    def corrections(self) -> Corrections:
        items, source = self.collection.items, self.collection.tags
        states = sorted(self.states.items())
        return Corrections(
            tags={items[i]: state.tags for i, state in states if set(state.tags) != set(source[i])},
            excluded=frozenset(items[i] for i, state in states if state.excluded),
            renamed=self.renamed(),
        )
