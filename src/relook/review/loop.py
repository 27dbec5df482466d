"""The one review loop, which the browser, the simulator and the Python API all drive."""

import secrets
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import numpy as np

from relook.core.cards import Page
from relook.core.decisions import Action, Answer
from relook.core.errors import RelookError, StalePageError
from relook.review import audit, pages
from relook.review.arguments import check_mapping, item_names, whole_number
from relook.review.leases import Leases
from relook.review.pages import Question
from relook.review.queue import SECOND_LOOK, Queue
from relook.review.tags import clean_tags

MAX_PAGE_SIZE = 1000
POOL = 3
"""A page is chosen from this many pages' worth of the queue."""
SECOND_LOOK_AFTER = 2
"""Actions that pass before a second look, so that it is a fresh one."""


class Review:
    """One reviewer's way through a project. Get one from `Project.review`. Safe to share among threads."""

    def __init__(
        self,
        queue: Queue,
        leases: Leases,
        prepare: Callable[[], None],
        *,
        page_size: int,
        tag: str | None,
        ranker: str,
        reviewer: str,
        seed: int | None,
        audit: bool,
    ) -> None:
        self.page_size = whole_number("page size", page_size, 1, MAX_PAGE_SIZE)
        self.seed = whole_number("seed", seed or 0)
        if tag is not None and audit:
            raise RelookError("An audit samples the whole collection. Leave out the tag.")
        if tag is not None:
            queue.known(tag)
        self.tag, self.ranker, self.reviewer, self.audit = tag, ranker, reviewer, audit
        self._queue, self._ledger, self._leases, self._prepare = queue, queue.ledger, leases, prepare
        self._page: Page | None = None

    def next_page(self) -> Page | None:
        """The cards to answer now, or None once no card is left. It stays the same until it is submitted."""
        self._prepare()
        with self._queue.lock:
            self._queue.sync()
            taken = self._leases.held_by_others(self.reviewer)
            page = self._page
            if page is None or self._overtaken(page) or any(card.index in taken for card in page.cards):
                questions = self._draw(self.page_size, taken)
                page = self._page = self._page_of(questions, self.audit) if questions else None
            if page is None:
                self._leases.release(self.reviewer)
            else:
                self._leases.hold(self.reviewer, page)
            return page

    def release(self) -> None:
        """Give the unsent page's cards back to the queue. The next page is drawn afresh."""
        with self._queue.lock:
            self._page = None
            self._leases.release(self.reviewer)

    def upcoming(self, count: int) -> list[int]:
        """Indices of the items most likely to be on the next pages: their images are worth loading."""
        self._prepare()
        with self._queue.lock:
            self._queue.sync()
            shown = {card.index for card in self._page.cards} if self._page else set()
            taken = shown | self._leases.held_by_others(self.reviewer)
            return list(dict.fromkeys(question.item for question in self._ranked(count, taken)))[:count]

    def page_of(
        self, questions: Iterable[tuple[str, str]], id: str | None = None, as_of: int | None = None
    ) -> Page:
        """A page of these (item, tag) cards. With `id` and `as_of`, one kept over a restart."""
        with self._queue.lock:
            self._queue.sync()
            asked = [Question(self._ledger.index(item), tag, float("nan")) for item, tag in questions]
            if len({question.item for question in asked}) < len(asked) or len(asked) > MAX_PAGE_SIZE:
                raise RelookError(f"A page holds at most {MAX_PAGE_SIZE:,} cards, and one for each item.")
            clean_tags([question.tag for question in asked], self._queue.tag_ids)
            page = self._page_of(self._with_probabilities(asked), self.audit)
            return Page(id or page.id, page.cards, page.as_of if as_of is None else as_of, page.audit)

    def submit(
        self,
        page: Page,
        changes: Mapping[str, Sequence[str]] | None = None,
        skipped: Collection[str] = (),
        excluded: Collection[str] = (),
        *,
        unseen: Collection[str] = (),
        second_look: Collection[str] = (),
        gaze: Mapping[str, float] | None = None,
    ) -> None:
        """Save the answers to a page. They are on disk when this returns.

        `changes` holds each changed item's new list of tags. Other cards are confirmed, unless their item
        is `skipped` (unsure), `excluded` (junk), `unseen` (never looked at: the card comes back) or due a
        `second_look`. `gaze` is each item's relevance from gaze, in [0, 1].

        Sending the same answers again does nothing. `StalePageError` means that nothing was saved,
        because the page or one of its items was answered elsewhere meanwhile.
        """
        self._check_ours(page)
        changes, gaze = changes or {}, gaze or {}
        check_mapping("changes", changes, "{item: its new tags}")
        marks: dict[str, str] = {}
        # Later marks win: what the reviewer did counts for more than what their eyes did.
        for mark, items in (
            ("second look", second_look),
            ("unseen", unseen),
            ("skipped", skipped),
            ("excluded", excluded),
        ):
            marks |= dict.fromkeys(item_names(mark, items), mark)
        if stray := {*changes, *marks, *gaze} - {card.item for card in page.cards}:
            raise RelookError(f'"{min(map(str, stray))}" is not on this page. Nothing was saved.')
        if not all(0 <= value <= 1 for value in gaze.values()):
            raise RelookError("Relevance from gaze must lie between 0 and 1. Nothing was saved.")
        with self._queue.lock:
            with self._ledger.writing() as log:
                sent = self._ledger.pages.get(page.id)
                rows = self._answers(page, changes, marks, sent)
                if sent is None and not self._overtaken(page):
                    log.append(self._action(page, rows, gaze))
                elif sent is None or not self._repeats(sent, rows):
                    raise StalePageError(
                        "Some of these cards were answered elsewhere meanwhile. Nothing was saved."
                    )
            if self._page is None or self._page.id == page.id:
                self.release()

    def undo(self) -> Action | None:
        """Take back this reviewer's last page, edit or rename, and return it. A page is then shown again."""
        with self._queue.lock:
            action = self._ledger.undo(self.reviewer)
            self._queue.sync()
            if action is not None:
                asked = [
                    Question(index, d.tag, float("nan"))
                    for index, d in self._ledger.located(action)
                    if action.page and d.tag and self.tag in (None, d.tag) and self._is_open(index, d.tag)
                ][: self.page_size]
                self._page = (
                    self._page_of(self._with_probabilities(asked), action.kind == "audit") if asked else None
                )
            return action

    def _check_ours(self, page: Page) -> None:
        """Answers are saved by a card's place, which may be another item's in a collection read anew."""
        if not isinstance(page, Page):
            raise RelookError(f"submit takes a page from next_page, not a {type(page).__name__}.")
        if any(self._ledger.locator.index_of.get(card.item) != card.index for card in page.cards):
            raise StalePageError("The collection has changed since this page was drawn. Nothing was saved.")

    def _is_open(self, index: int, tag: str) -> bool:
        state = self._ledger.state(index)
        return tag not in state.verdicts and not state.excluded

    def _overtaken(self, page: Page) -> bool:
        changed_at = self._ledger.changed_at
        return page.id in self._ledger.pages or any(
            changed_at.get(c.index, 0) > page.as_of for c in page.cards
        )

    def _answers(
        self, page: Page, changes: Mapping[str, Sequence[str]], marks: dict[str, str], sent: Action | None
    ) -> list[tuple[int, Answer, str | None, tuple[str, ...]]]:
        shown = {decision.item: decision.before for decision in sent.decisions} if sent else {}
        rows: list = []
        for card in page.cards:
            before = shown.get(card.item, self._ledger.state(card.index).tags)
            after = clean_tags(changes[card.item], self._queue.tag_ids) if card.item in changes else before
            mark = marks.get(card.item)
            if mark not in ("skipped", "excluded") and set(after) != set(before):
                mark = "changed"
            elif mark == "second look" and card.second_look:
                mark = None
            if mark != "unseen":
                rows.append(
                    (
                        card.index,
                        mark or "confirmed",
                        card.tag,
                        after if set(after) != set(before) else before,
                    )
                )
        return rows

    def _action(self, page: Page, rows: list, gaze: Mapping[str, float]) -> Action:
        decisions = tuple(
            d._replace(gaze=float(gaze[d.item])) if d.item in gaze else d
            for d in self._ledger.decisions(rows)
        )
        if not page.audit:
            return Action("page", self.reviewer, decisions, page.id)
        self._queue.sync()
        pool = len(audit.unchecked(self._queue, self.seed)[0])
        return Action("audit", self.reviewer, decisions, page.id, open_cards=pool)

    def _repeats(self, sent: Action, rows: list) -> bool:
        def outcome(answer: str, after: Sequence[str]) -> tuple[str, set[str]]:
            return "confirmed" if answer == "second look" else answer, set(after)

        saved = {index: outcome(d.answer, d.after) for index, d in self._ledger.located(sent)}
        # Gaze may judge a page differently the second time, which is no change of mind.
        return sent.id in self._ledger.standing and all(
            saved.get(index, outcome("confirmed", after)) == outcome(answer, after)
            for index, answer, _, after in rows
        )

    def _draw(self, size: int, taken: set[int]) -> list[Question]:
        if self.audit:
            return self._with_probabilities(pages.first_of_each_item(self._ranked(size, taken))[:size])
        ranked = self._ranked(POOL * size if self.ranker == "default" else size, taken)
        waiting = self._second_looks(taken, at_once=not ranked)
        if self.ranker != "default":
            # A baseline's order is the thing measured, so nothing jumps its queue to fill a group.
            return pages.first_of_each_item(waiting + ranked)[:size]
        return pages.choose(
            waiting + ranked, size, lambda q: (q.tag, q.tag in self._ledger.state(q.item).tags)
        )

    def _ranked(self, count: int, taken: set[int]) -> list[Question]:
        """The top of the queue, far enough down to hold `count` items that nobody else has."""
        depth = count + len(taken)
        while True:
            top = self._top(depth)
            free = [question for question in top if question.item not in taken]
            if len(top) < depth or len({question.item for question in free}) >= count:
                return free
            depth *= 2

    def _top(self, count: int) -> list[Question]:
        vocabulary = self._queue.vocabulary
        if self.audit:
            items, tags = audit.unchecked(self._queue, self.seed)
            return [
                Question(int(i), vocabulary[t], float("nan"))
                for i, t in zip(items[:count], tags, strict=False)
            ]
        if self.tag is not None and self.tag not in self._queue.tag_ids:
            return []  # The tag was renamed.
        tag = None if self.tag is None else self._queue.tag_ids[self.tag]
        return pages.questions(self._queue, self._queue.ranker(self.ranker, self.seed).top(count, tag))

    def _second_looks(self, taken: set[int], at_once: bool) -> list[Question]:
        rows = self._queue.rows_of_kind(SECOND_LOOK)
        rows = rows[at_once | (rows["action"] <= self._ledger.last_id - SECOND_LOOK_AFTER + 1)]
        asked = [Question(int(row["item"]), self._queue.vocabulary[row["tag"]], float("nan")) for row in rows]
        free = [
            q for q in asked if q.item not in taken and self.tag in (None, q.tag) and self._is_open(*q[:2])
        ]
        return self._with_probabilities(free)

    def _with_probabilities(self, questions: list[Question]) -> list[Question]:
        """For cards that did not come off the top of the queue."""
        if not questions:
            return questions
        items = np.array([question.item for question in questions])
        tags = np.array([self._queue.tag_id(question.tag) for question in questions])
        chances = self._queue.ranker(self.ranker, self.seed).probabilities(items, tags)
        return [
            question._replace(probability=p) for question, p in zip(questions, chances.tolist(), strict=True)
        ]

    def _page_of(self, questions: list[Question], audit: bool) -> Page:
        cards = pages.cards_for(self._queue, self._queue.ranker(self.ranker, self.seed), questions)
        return Page(secrets.token_hex(12), cards, self._ledger.last_id, audit)
