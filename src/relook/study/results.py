"""The study's measures and tables, from its records."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields
from itertools import combinations
from typing import Any, NamedTuple

from relook.study.design import QUESTIONS, VARIANTS, Design, Variant
from relook.study.records import Participant, Task
from relook.study.statistics import paired_p


@dataclass(frozen=True)
class Score:
    """One finished task."""

    participant: str
    task: int
    variant: Variant
    tag: str
    corrected: int
    """Images that the participant changed, rightly or not: the paper's measure."""
    wrong_shown: int
    fixed: int
    """Wrongly tagged images that got a right tag."""
    spoiled: int
    """Rightly tagged images that lost their tag and got no right one."""
    annotations: int
    """Choices from a menu, or utterances whether understood or not."""
    efficiency: float
    """The gain in rightly tagged images, for each annotation."""
    seconds: float
    seconds_per_fix: float
    pages_with_gaze: int


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[Any]]


def _ratio(above: float, below: float) -> float:
    return above / below if below else math.nan


def _mean(values: Iterable[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return _ratio(sum(known), len(known))


def score(participant: str, number: int, task: Task) -> Score:
    changes = {item: tag for page in task.pages for item, tag in page.changes(task.tag).items()}
    wrong = {item for page in task.pages for item in page.items if task.tag not in task.pool[item]}
    fixed = sum(tag in task.pool[item] for item, tag in changes.items() if item in wrong)
    spoiled = sum(tag not in task.pool[item] for item, tag in changes.items() if item not in wrong)
    annotations = sum(mark.how in ("menu", "speech") for page in task.pages for mark in page.marks)
    seconds = sum(page.duration_ms or 0 for page in task.pages) / 1000
    return Score(
        participant,
        number,
        task.variant,
        task.tag,
        corrected=len(changes),
        wrong_shown=len(wrong),
        fixed=fixed,
        spoiled=spoiled,
        annotations=annotations,
        efficiency=_ratio(fixed - spoiled, annotations),
        seconds=seconds,
        seconds_per_fix=_ratio(seconds, fixed),
        pages_with_gaze=sum(bool(page.gaze) for page in task.pages),
    )


def scores(design: Design, participants: Sequence[Participant]) -> list[Score]:
    """Of the tasks whose pages are all done."""
    return [
        score(one.name, number, task)
        for one in participants
        for number, task in enumerate(one.tasks, 1)
        if task.pages_done == design.pages
    ]


def tables(design: Design, participants: Sequence[Participant]) -> dict[str, Table]:
    """Every table of the report, by its file's name."""
    done = scores(design, participants)
    by_person = _corrected(done, "participant", [one.name for one in participants], "Table 3a")
    by_tag = _corrected(done, "tag", design.tags, "Table 3b")
    answers = Table(
        "Answers after each task (1 is yes)",
        ["participant", "task", "variant", "tag", *QUESTIONS],
        [
            [one.name, number, task.variant, task.tag, *(int(task.answers[name]) for name in QUESTIONS)]
            for one in participants
            for number, task in enumerate(one.tasks, 1)
            if task.answers
        ],
    )
    return {
        "table3a": by_person,
        "table3b": by_tag,
        "table3c": _t_tests(by_person, "Table 3c"),
        "table3d": _t_tests(by_tag, "Table 3d"),
        "variants": _by_variant(done, answers),
        "answers": answers,
        "tasks": Table(
            "Each task", [field.name for field in fields(Score)], [list(astuple(s)) for s in done]
        ),
    }


def _corrected(done: list[Score], by: str, names: Sequence[str], title: str) -> Table:
    rows: list[list[Any]] = [
        [name, *(_mean(s.corrected for s in own if s.variant == variant) for variant in VARIANTS)]
        for name in names
        if (own := [s for s in done if getattr(s, by) == name])
    ]
    average = ["average", *(_mean(row[column] for row in rows) for column in (1, 2, 3))]
    return Table(f"{title}: images corrected in a task, by {by}", [by, *VARIANTS], [*rows, average])


def _t_tests(means: Table, title: str) -> Table:
    rows = []
    for first, second in combinations((1, 2, 3), 2):
        a, b = ([row[column] for row in means.rows[:-1]] for column in (first, second))
        differences = [y - x for x, y in zip(a, b, strict=True) if not math.isnan(y - x)]
        rows.append(
            [means.header[first], means.header[second], len(differences), _mean(differences), paired_p(a, b)]
        )
    return Table(
        f"{title}: paired t-tests, by {means.header[0]}", ["first", "second", "pairs", "gain", "p"], rows
    )


def _by_variant(done: list[Score], answers: Table) -> Table:
    rows = []
    for variant in VARIANTS:
        own = [s for s in done if s.variant == variant]
        said = [row[-len(QUESTIONS) :] for row in answers.rows if row[2] == variant]
        rows.append(
            [
                variant,
                len(own),
                _mean(s.corrected for s in own),
                _mean(s.fixed for s in own),
                math.nan if variant == "baseline" else _mean(s.efficiency for s in own),
                _ratio(sum(s.seconds for s in own), sum(s.fixed for s in own)),
                *(_mean(row[place] for row in said) for place in range(len(QUESTIONS))),
            ]
        )
    header = ["variant", "tasks", "corrected", "fixed", "speech_efficiency", "seconds_per_fix", *QUESTIONS]
    return Table("Each variant: means a task, and the share of yes answers", header, rows)
