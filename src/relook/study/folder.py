"""A study on disk: its design, one file for each participant, and their raw gaze."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from relook.core.errors import RelookError
from relook.gaze.output import write_rows
from relook.gaze.samples import Samples
from relook.loading.files import replacing
from relook.loading.text import read_json
from relook.study.design import Design
from relook.study.pools import draw_pool
from relook.study.records import Participant, Task

VERSION = 1
_Kept = TypeVar("_Kept", Design, Participant)


class Study:
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        if not (self.folder / "design.json").is_file():
            raise RelookError(f"{folder} holds no study. Set one up with `relook study new`.")
        self.design = _load(self.folder / "design.json", Design)

    @classmethod
    def create(cls, folder: Path | str, design: Design, truth: Mapping[str, Sequence[str]]) -> Self:
        """`truth` holds each item's right tags. It must fill a pool for every task."""
        if (Path(folder) / "design.json").exists():
            raise RelookError(f"{folder} already holds a study. Choose another folder.")
        _draw_tasks(design, 0, truth)
        _save(Path(folder) / "design.json", design)
        return cls(folder)

    def participants(self) -> list[Participant]:
        files = (self.folder / "participants").glob("[0-9]*.json")
        return sorted((_load(file, Participant) for file in files), key=lambda one: one.number)

    def enrol(self, name: str, truth: Mapping[str, Sequence[str]], simulated: bool = False) -> Participant:
        """The participant of that name, who is added if new."""
        if not name.strip() or not name.isprintable():
            raise RelookError("Give the participant a name or a code, such as P01.")
        with FileLock(self.folder / ".enrolling"):
            known = self.participants()
            if any(one.simulated != simulated for one in known):
                raise RelookError(
                    f"{self.folder} has {'real' if simulated else 'simulated'} participants, and the "
                    "two kinds are never mixed. Set up another study with `relook study new`."
                )
            if found := next((one for one in known if one.name.casefold() == name.strip().casefold()), None):
                return found
            number = max((one.number for one in known), default=0)
            new = Participant(number + 1, name.strip(), simulated, _draw_tasks(self.design, number, truth))
            self.save(new)
            return new

    @contextmanager
    def holding(self, participant: Participant) -> Iterator[None]:
        """Keep any other process from running this participant, which would overwrite their answers."""
        lock = FileLock(self.folder / "participants" / f".{participant.number:03}.lock", thread_local=False)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise RelookError(f'"{participant.name}" is already being run. Stop that run first.') from None
        try:
            yield
        finally:
            lock.release()

    def save(self, participant: Participant) -> None:
        _save(self.folder / "participants" / f"{participant.number:03}.json", participant)

    def gaze_file(self, participant: Participant, page_id: str) -> Path:
        return self.folder / "gaze" / f"{participant.number:03}-{page_id}.csv"

    def save_gaze(self, participant: Participant, page_id: str, samples: Samples) -> None:
        with replacing(self.gaze_file(participant, page_id)) as scratch, scratch.open("w") as file:
            file.write("trial,t_ms,x,y,pupil\n")
            write_rows(file, [page_id], (samples.t_ms, samples.x, samples.y, samples.pupil))


def _draw_tasks(design: Design, number: int, truth: Mapping[str, Sequence[str]]) -> list[Task]:
    items, tags = list(truth), list(truth.values())
    rng = np.random.default_rng([design.seed, number])
    tasks = []
    for variant, tag in design.schedule(number):
        pool = draw_pool(tags, tag, rng, set(design.others), design.pool)
        tasks.append(Task(variant, tag, {items[index]: list(tags[index]) for index in pool.indices}))
    return tasks


def _save(path: Path, kept: Design | Participant) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps({"version": VERSION, **vars(kept)}, default=vars))


def _load(path: Path, kind: type[_Kept]) -> _Kept:
    stored: Any = read_json(path)
    if isinstance(stored, dict) and isinstance(stored.get("version"), int) and stored["version"] > VERSION:
        raise RelookError(f"{path} was made by a later Relook. Upgrade to open it.")
    try:
        return TypeAdapter(kind).validate_python(stored)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise RelookError(f'{path} is damaged at "{place}". Restore it from a copy.') from None
