"""The methods side by side, on people and images that the cohort has not seen."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError
from relook.core.progress import Progress, silent
from relook.images.decode import IMAGE_SUFFIXES, open_image
from relook.saliency import classic, grids
from relook.saliency.api import select
from relook.saliency.checks import attach
from relook.saliency.fixations import Fixations, Looks
from relook.saliency.methods import METHODS, Personaliser, personaliser
from relook.saliency.panel import with_panel
from relook.saliency.pictures import Images, Picture, match_names
from relook.saliency.prior import Prior
from relook.saliency.scene import Scene
from relook.saliency.scoring import Row, Truth, centre_bias
from relook.saliency.splits import Split, thirds
from relook.saliency.training import train

CLASSIC_PIXELS = 640 * 480

Predictor = Callable[[str, Scene], FloatArray]
"""From an image's name and scene to a density on its grid."""


@dataclass(frozen=True)
class Entry:
    """A row of the table to be: one predictor for everybody, or one for each person."""

    setting: str
    method: str
    predictors: Predictor | Mapping[str, Predictor]
    blurred: bool = False
    """Its maps are blurred like the truth already."""


@dataclass
class Trial:
    """One split of a study, with a way to get each image's scene."""

    split: Split
    viewings: Mapping[str, Looks]
    """By image."""
    cold_scene: Callable[[str], Scene]
    prior: Prior
    progress: Progress = silent

    def scene(self, setting: str, image: str) -> Scene:
        looks = self.viewings[image] if setting == "panel" else {}
        panel = {member: looks[member] for member in self.split.members if member in looks}
        return with_panel(self.cold_scene(image), panel, self.prior.shares)

    @cached_property
    def _centre_bias(self) -> FloatArray:
        parts = []
        for image in self.split.training[:: len(self.split.training) // 300 + 1]:
            size = self.cold_scene(image).frame.size
            parts += [xy / size for name, xy in self.viewings[image].items() if name in self.split.members]
        return centre_bias(np.concatenate(parts))

    def centre_bias(self, image: str, scene: Scene) -> FloatArray:
        return grids.normalised(grids.resize(self._centre_bias, scene.frame.shape))

    def universal_entries(self, setting: str) -> list[Entry]:
        universal = Entry(setting, "universal", lambda _, scene: scene.universal)
        if setting == "cold":
            return [Entry(setting, "centre bias", self.centre_bias), universal]
        return [
            Entry(setting, "panel mean", lambda _, scene: grids.as_density(scene.mean_member), True),
            universal,
        ]

    def calibrated(self, setting: str, label: str, method: Personaliser, images: Sequence[str]) -> Entry:
        """The method, fitted to each person on those of the images that they viewed."""
        scenes = {image: self.scene(setting, image) for image in images}
        members, predictors = self.split.members, {}

        def predictor(weights: Any, image: str, scene: Scene) -> FloatArray:
            return method.predict(scene, weights, members, self.prior)

        for done, person in enumerate(self.split.people, 1):
            seen = [(scenes[i], self.viewings[i][person]) for i in images if person in self.viewings[i]]
            if not seen:
                raise RelookError(
                    f'"{person}" viewed none of the images chosen for calibration. Raise --shots.'
                )
            predictors[person] = partial(predictor, method.fit(seen, members, self.prior))
            self.progress(f"Calibrating: {setting}, {label}", done, len(self.split.people))
        return Entry(setting, label, predictors, method.blurred)

    def score(self, entries: Sequence[Entry]) -> list[Row]:
        """A row for each entry. A personal one also gets the swap control: the next person's calibration."""
        rows: dict[tuple[str, str], Row] = {}
        for done, image in enumerate(self.split.test, 1):
            scenes = {setting: self.scene(setting, image) for setting in {entry.setting for entry in entries}}
            scene, looks = next(iter(scenes.values())), self.viewings[image]
            baseline = self.centre_bias(image, scene)
            truths = {p: Truth(scene.frame, looks[p], baseline) for p in self.split.people if p in looks}
            for entry in entries:
                for label, person, maps in self._predictions(entry, image, scenes[entry.setting]):
                    if person in truths:
                        row = rows.setdefault((entry.setting, label), Row(entry.setting, label))
                        row.add(person, image, truths[person], *maps)
            self.progress("Scoring", done, len(self.split.test))
        return list(rows.values())

    def _predictions(self, entry: Entry, image: str, scene: Scene) -> Iterable[tuple[str, str, tuple]]:
        def both(predictor: Predictor) -> tuple[FloatArray, FloatArray]:
            density = predictor(image, scene)
            return density, density if entry.blurred else scene.frame.blur(density)

        people = self.split.people
        if not isinstance(entry.predictors, Mapping):
            shared = both(entry.predictors)
            return [(entry.method, person, shared) for person in people]
        own = [both(entry.predictors[person]) for person in people]
        swapped = zip(people, own[1:] + own[:1], strict=True) if len(people) > 1 else ()
        return [(entry.method, *pair) for pair in zip(people, own, strict=True)] + [
            (f"{entry.method}, swapped", *pair) for pair in swapped
        ]


def classic_entries(pictures: Mapping[str, Picture]) -> list[Entry]:
    def predictor(model: Callable, image: str, scene: Scene) -> FloatArray:
        rows, columns = grids.grid_shape(np.divide(*scene.frame.size), CLASSIC_PIXELS)
        return grids.as_density(
            grids.resize(model(pictures[image].pixels((columns, rows))), scene.frame.shape)
        )

    return [Entry("cold", name, partial(predictor, model), True) for name, model in classic.MODELS.items()]


def outside_entry(label: str, folder: Path, images: Sequence[str]) -> Entry:
    """Another model's maps, as grey images or .npy arrays named after their images."""
    suffixes = IMAGE_SUFFIXES | {".npy"}
    paths = sorted(
        (p for p in folder.rglob("*") if p.suffix.lower() in suffixes), key=lambda p: p.suffix == ".npy"
    )
    files = {path.relative_to(folder).with_suffix(".png").as_posix(): path for path in paths}
    stand_ins = {image: Path(image).with_suffix(".png").as_posix() for image in images}
    matches = match_names(stand_ins.values(), files)
    if missing := [image for image in images if stand_ins[image] not in matches]:
        raise RelookError(f'{folder} has no map of "{missing[0]}". Name each map after its image.')

    def predictor(image: str, scene: Scene) -> FloatArray:
        values = _read_map(files[matches[stand_ins[image]]])
        return grids.as_density(grids.resize(values - min(values.min(), 0), scene.frame.shape))

    return Entry("cold", label, predictor, True)


def _read_map(path: Path) -> FloatArray:
    if path.suffix != ".npy":
        with open_image(path) as image:
            return np.asarray(image.convert("F"))
    try:
        values = np.load(path).squeeze().astype(np.float32)
    except (ValueError, EOFError) as error:
        raise RelookError(f"{path} is not an array of numbers.") from error
    if values.ndim != 2 or not np.isfinite(values).all():
        raise RelookError(f"{path} is not a map: it needs two axes, and finite values.")
    return values


def evaluate(
    fixations: Fixations,
    images: Images,
    *,
    methods: Sequence[str] | None = None,
    shots: int = 100,
    selection: str = "information",
    maps: Mapping[str, Path] | None = None,
    folds: int = 1,
    seed: int = 0,
    pixels_per_degree: float | None = None,
    progress: Progress = silent,
    **training: Any,
) -> list[Row]:
    """Hold out a third of the people and of the images, train on the rest, and score every method.

    People are calibrated on `shots` training images. With more `folds`, up to 3, other thirds take a turn.
    """
    fitters = {name: personaliser(name) for name in methods or METHODS}
    fixations, pictures = attach(fixations, images)
    splits, viewings = thirds(fixations.observers, fixations.images, seed)[:folds], fixations.by_image()
    tested = [image for split in splits for image in split.test]
    fixed = classic_entries(pictures) + [outside_entry(*item, tested) for item in (maps or {}).items()]
    rows: dict[tuple[str, str], Row] = {}
    for split in splits:
        known = fixations.among(split.members, split.training)
        cohort = train(known, pictures, pixels_per_degree=pixels_per_degree, progress=progress, **training)
        scene = partial(_scene_by_name, cohort.scene, pictures, pixels_per_degree)
        trial = Trial(split, viewings, scene, cohort.prior, progress)
        entries = list(fixed)
        for setting, panel in (("cold", None), ("panel", known)):
            pool = {name: pictures[name] for name in known.images}
            count = min(shots, len(set(pool.values())))
            chosen = select(
                pool, count, cohort, selection, panel, pixels_per_degree=pixels_per_degree, progress=progress
            )
            entries += trial.universal_entries(setting)
            entries += [trial.calibrated(setting, name, fitter, chosen) for name, fitter in fitters.items()]
        for row in trial.score(entries):
            key = row.setting, row.method
            rows[key] = rows[key] + row if key in rows else row
    if not rows:
        raise RelookError("None of the people held out viewed an image held out. Try another --seed.")
    if len(splits[-1].people) < 2:
        logging.getLogger("relook.saliency").warning(
            "The swap control needs 6 observers, so that 2 are held out."
        )
    return list(rows.values())


def _scene_by_name(
    scene: Callable, pictures: Mapping[str, Picture], degree: float | None, name: str
) -> Scene:
    return scene(pictures[name], degree)
