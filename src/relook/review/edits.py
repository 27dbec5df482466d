"""Changes made away from a page: one item's tags, a tag's name, the automatic tagger's work."""

from collections.abc import Mapping, Sequence

from relook.core.decisions import Action, Answer
from relook.core.errors import StalePageError
from relook.review.queue import Queue
from relook.review.tags import clean_tags


def revise(
    queue: Queue,
    item: str,
    tags: Sequence[str] | None,
    excluded: bool | None,
    reviewer: str,
    as_of: int | None,
) -> None:
    ledger = queue.ledger
    with ledger.writing() as log:
        index = ledger.index(item)
        if as_of is not None and ledger.changed_at.get(index, 0) > as_of:
            raise StalePageError(f'"{item}" was changed elsewhere since it was shown. Nothing was saved.')
        state = ledger.state(index)
        after = state.tags if tags is None else clean_tags(tags, queue.tag_ids)
        answer: Answer = "changed" if set(after) != set(state.tags) else "confirmed"
        if state.excluded if excluded is None else excluded:
            answer = "excluded"
        log.append(Action("edit", reviewer, ledger.decisions([(index, answer, None, after)])))


def rename(queue: Queue, names: Mapping[str, str], reviewer: str) -> None:
    ledger = queue.ledger
    with ledger.writing() as log:
        queue.sync()
        for old in names:
            queue.known(old)
        renamed = {old: clean_tags([new], queue.tag_ids)[0] for old, new in names.items() if old != new}
        rows: list = []
        for index, tags in enumerate(ledger.collection.tags):
            state = ledger.states.get(index)
            mentioned = (
                tags if state is None else (*state.tags, *state.verdicts, *state.skipped, *state.second_look)
            )
            if not renamed.keys().isdisjoint(mentioned):
                after = dict.fromkeys(renamed.get(tag, tag) for tag in ledger.state(index).tags)
                rows.append((index, "renamed", None, tuple(after)))
        if renamed:
            log.append(Action("rename", reviewer, ledger.decisions(rows), renamed=renamed))


def keep_machine_tags(queue: Queue, tags: Mapping[str, Sequence[str]]) -> None:
    ledger = queue.ledger
    with ledger.writing() as log:
        found = [(ledger.index(item), tuple(given)) for item, given in tags.items()]
        rows: list = [
            (index, "machine", None, given) for index, given in found if given and not ledger.steps.get(index)
        ]
        if rows:
            log.append(Action("tagging", "machine", ledger.decisions(rows)))
