"""One participant's way through their six tasks. The browser and the simulation both drive this."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from typing import Literal, Self

from relook.core.cards import Page
from relook.core.errors import RelookError, StalePageError
from relook.core.progress import Progress, silent
from relook.gaze.live.watcher import Recording
from relook.review.project import Project
from relook.study.design import QUESTIONS
from relook.study.folder import Study
from relook.study.records import Mark, PageRecord, Participant, Task

MOST_MARKS_A_PAGE = 2_000


class Sitting:
    """Every step is on disk when it returns, and a new sitting goes on from the last. Thread-safe."""

    def __init__(self, study: Study, project: Project, participant: Participant, progress: Progress = silent):
        """Features for all the tasks left are computed now, so that nobody waits in the middle of one."""
        self.study, self.design, self.project, self.participant = study, study.design, project, participant
        self.lock = threading.RLock()
        self.places = {item: place for place, item in enumerate(project.collection.items)}
        with ExitStack() as stack:
            stack.enter_context(study.holding(participant))
            self._pools = {
                number: stack.enter_context(self._open_pool(task, progress))
                for number, task in enumerate(participant.tasks)
                if task.pages_done < self.design.pages
            }
            self._closing = stack.pop_all()
        self._replayed = dict.fromkeys(self._pools, 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    @property
    def task_number(self) -> int:
        """From 0. One past the last when all are done."""
        tasks = self.participant.tasks
        return next((number for number, task in enumerate(tasks) if task.answers is None), len(tasks))

    @property
    def task(self) -> Task:
        return self.participant.tasks[self.task_number]

    @property
    def stage(self) -> Literal["page", "questions", "done"]:
        if self.task_number == len(self.participant.tasks):
            return "done"
        return "page" if self.task.pages_done < self.design.pages else "questions"

    @property
    def page_id(self) -> str:
        return page_id(self.task_number, self.task.pages_done)

    def page(self) -> Page:
        """The page to answer now. It stays the same until it is finished, also over a restart."""
        with self.lock:
            task, pool = self.task, self._caught_up()
            if len(task.pages) == task.pages_done:
                ranker = "random" if task.variant == "baseline" or not task.pages else self.design.ranker
                review = pool.review(self.design.page_size, task.tag, ranker, "study", self.design.seed)
                if (drawn := review.next_page()) is None:
                    raise RelookError(
                        "This task's pool has run out, because some of its images cannot be read."
                    )
                with self._saving():
                    self.task.pages.append(PageRecord([card.item for card in drawn.cards]))
            return self._page_of(pool, self.task.pages[-1], self.page_id)

    def mark(self, page: str, *marks: Mark) -> None:
        with self.lock, self._saving():
            record, tags = self._open_page(page), {None, *self.design.vocabulary}
            if any(mark.item not in record.items or mark.tag not in tags for mark in marks):
                raise RelookError("That image is not on this page, or that tag is not in this study.")
            if len(record.marks) + len(marks) > MOST_MARKS_A_PAGE:
                raise RelookError(f"A page takes at most {MOST_MARKS_A_PAGE:,} marks. Go on to the next.")
            record.marks.extend(marks)

    def finish_page(
        self, page: str, duration_ms: float, gaze: Mapping[str, float] = {}, seen: Recording | None = None
    ) -> None:
        """`gaze` is each item's relevance, and `seen` the raw gaze. Only the implicit variant uses them."""
        with self.lock, self._saving():
            record = self._open_page(page)
            record.duration_ms = duration_ms
            if self.task.variant == "implicit":
                record.gaze = {item: gaze[item] for item in record.items if item in gaze}
                if seen is not None and len(seen.samples):
                    record.rects = dict(zip(seen.items, seen.rects.tolist(), strict=True))
                    self.study.save_gaze(self.participant, page, seen.samples)

    def answer(self, task_number: int, answers: Mapping[str, bool]) -> None:
        """The questions after a task. A simulated participant has no opinions, and answers none."""
        with self.lock, self._saving():
            if self.stage != "questions" or task_number != self.task_number:
                raise StalePageError("These questions are not the ones being asked now.")
            if answers.keys() != QUESTIONS.keys() and not self.participant.simulated:
                raise RelookError("Answer every question.")
            self.task.answers = dict(answers)

    def _open_page(self, page: str) -> PageRecord:
        if self.stage != "page" or page != self.page_id or len(self.task.pages) == self.task.pages_done:
            raise StalePageError("This page is not the one being shown now.")
        return self.task.pages[-1]

    @contextmanager
    def _saving(self) -> Iterator[None]:
        """Save the block's changes to the task. If it or the save fails, they are taken back."""
        number = min(self.task_number, len(self.participant.tasks) - 1)
        task = self.participant.tasks[number]
        # Only the last page can change.
        pages, answers = task.pages[:-1] + deepcopy(task.pages[-1:]), task.answers
        try:
            yield
            self.study.save(self.participant)
        except BaseException:
            task.pages, task.answers = pages, answers
            raise

    def _open_pool(self, task: Task, progress: Progress) -> Project:
        if lost := [item for item in task.pool if item not in self.places]:
            raise RelookError(
                f'"{lost[0]}" is in this participant\'s tasks, but no longer in the collection.'
            )
        pool = self.project.subset([self.places[item] for item in task.pool], [(task.tag,)] * len(task.pool))
        if task.variant != "baseline":
            if self.design.ranker == "default":
                pool.index(progress=progress)
            pool.prepare(self.design.ranker, progress)
        return pool

    def _caught_up(self) -> Project:
        """The task's pool, once it has been told of every finished page."""
        number, task = self.task_number, self.task
        pool = self._pools[number]
        for record in task.pages[self._replayed[number] : task.pages_done]:
            changes = {item: [tag] if tag else [] for item, tag in record.changes(task.tag).items()}
            page = self._page_of(pool, record, page_id(number, self._replayed[number]))
            pool.review(ranker="random", reviewer="study").submit(page, changes, gaze=record.gaze)
            self._replayed[number] += 1
        return pool

    def _page_of(self, pool: Project, record: PageRecord, id: str) -> Page:
        review = pool.review(ranker="random", reviewer="study")
        return review.page_of([(item, self.task.tag) for item in record.items], id)


def page_id(task_number: int, page_number: int) -> str:
    return f"task{task_number + 1}-page{page_number + 1}"
