"""Simulated participants, for trying a design before people spend time on it.

They exercise the rankers and the gaze pipeline for real. Their slips and times are the assumptions below.
"""

from collections.abc import Iterator

import numpy as np

from relook.core.progress import Progress, silent
from relook.gaze.relevance import RelevanceModel
from relook.review.project import Project
from relook.study.folder import Study
from relook.study.records import Mark
from relook.study.simulated_gaze import Looks, SimulatedEyes
from relook.study.sitting import Sitting

MISSES = 0.05
"""The share of wrong tags that they pass."""
MISHEARD = 0.05
"""The share of spoken tags that must be said again."""
MENU_MS, CLICK_MS, SPEECH_MS = 2500.0, 500.0, 1500.0


def simulate_participants(
    study: Study,
    project: Project,
    count: int = 18,
    looks: Looks | None = None,
    relevance: RelevanceModel | None = None,
    progress: Progress = silent,
) -> None:
    """Bring the study to `count` finished simulated participants."""
    truth, looks = project.tags(), looks or Looks.typical()
    for number in range(1, count + 1):
        participant = study.enrol(f"simulated {number}", truth, simulated=True)
        participant.trackers = ["simulated"]
        rng = np.random.default_rng([study.design.seed, number, 1])
        model = RelevanceModel() if relevance is None else RelevanceModel(relevance.weights)
        eyes = SimulatedEyes(looks, int(rng.integers(2**31)), relevance=model)
        with Sitting(study, project, participant, progress) as sitting:
            while sitting.stage != "done":
                if sitting.stage == "page":
                    _do_page(sitting, eyes, rng)
                else:
                    sitting.answer(sitting.task_number, {})
        progress("Simulated participants", number, count)


def _do_page(sitting: Sitting, eyes: SimulatedEyes, rng: np.random.Generator) -> None:
    page, task = sitting.page(), sitting.task
    noticed = [c.item for c in page.cards if task.tag not in task.pool[c.item] and rng.random() >= MISSES]
    start_ms = eyes.now_ms
    verdict = eyes.view(page, changed=noticed)
    spent_ms, marks = eyes.now_ms - start_ms, []
    for item in noticed:
        tag = next(tag for tag in task.pool[item] if tag in sitting.design.vocabulary)
        for mark, cost_ms in _correcting(item, tag, task.variant == "baseline", rng):
            spent_ms = mark.at_ms = spent_ms + cost_ms
            marks.append(mark)
    sitting.mark(page.id, *marks)
    sitting.finish_page(page.id, spent_ms, verdict.gaze)


def _correcting(item: str, tag: str, by_menu: bool, rng: np.random.Generator) -> Iterator[tuple[Mark, float]]:
    if by_menu:
        yield Mark(item, "menu", tag), MENU_MS
        return
    yield Mark(item, "click"), CLICK_MS
    while rng.random() < MISHEARD:
        yield Mark(item, "speech"), SPEECH_MS
    yield Mark(item, "speech", tag), SPEECH_MS
