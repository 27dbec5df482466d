"""Predict, select, calibrate and find drift: what the commands of the same names do."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError, UnreadableImageError
from relook.core.progress import Progress, silent
from relook.saliency import grids, likelihood, selection
from relook.saliency.checks import attach, check_axes, listed, one_observer, panel_looks
from relook.saliency.cohort import Cohort, load_cohort
from relook.saliency.detector import DEFAULT_DETECTOR, Detector
from relook.saliency.fixations import Fixations, Looks
from relook.saliency.methods import Likelihood, Personaliser, personaliser
from relook.saliency.offset import Drift, find_shift
from relook.saliency.panel import with_panel
from relook.saliency.person import Person
from relook.saliency.pictures import ImageLike, Images, Picture, Size, all_pictures
from relook.saliency.scene import Scene
from relook.saliency.threads import one_blas_thread

SELECTIONS = ("information", "objects", "random")

log = logging.getLogger("relook.saliency")
_shipped = cache(load_cohort)


def _scenes(
    cohort: Cohort,
    pictures: Mapping[str, Picture],
    panel: Mapping[str, Looks],
    pixels_per_degree: float | None,
    progress: Progress,
    diagonal_degrees: float | None = None,
) -> Iterator[tuple[str, Scene]]:
    for done, (name, picture) in enumerate(pictures.items(), 1):
        scene = cohort.scene(picture, pixels_per_degree, diagonal_degrees)
        progress("Predicting maps", done, len(pictures))
        yield name, with_panel(scene, panel.get(name, {}), cohort.prior.shares)


def _check_cohort(person: Person, cohort: Cohort) -> None:
    if person.cohort != cohort.id:
        raise RelookError(
            f'"{person.name}" was calibrated on another cohort ({person.cohort}, and this is {cohort.id}). '
            "Pass that one as --cohort, or calibrate again."
        )


def predict(
    image: ImageLike,
    cohort: Cohort | None = None,
    person: Person | None = None,
    panel: Fixations | None = None,
    *,
    size: Size | None = None,
    pixels_per_degree: float | None = None,
) -> FloatArray:
    """The density of fixations on an image: float32, of its shape or of `size`, nowhere 0, summing to 1.

    It is `person`'s, or anyone's. `panel` holds other people's fixations on this image.
    """
    picture = Picture.of(image)
    name = picture.source.as_posix() if isinstance(picture.source, Path) else "an image in memory"
    if panel is not None and len(panel.images) == 1:
        name = panel.images[0]
    options = {"size": size, "pixels_per_degree": pixels_per_degree}
    return next(predict_all({name: picture}, cohort, person, panel, **options))[1]  # type: ignore[arg-type]


def predict_all(
    images: Images,
    cohort: Cohort | None = None,
    person: Person | None = None,
    panel: Fixations | None = None,
    *,
    size: Size | None = None,
    pixels_per_degree: float | None = None,
    progress: Progress = silent,
) -> Iterator[tuple[str, FloatArray]]:
    """Each image's name and what `predict` gives for it."""
    cohort, pictures = cohort or _shipped(), all_pictures(images)
    if person:
        _check_cohort(person, cohort)
    looks = panel_looks(panel, pictures, person.name if person else None)
    degrees = person.diagonal_degrees if person else None
    for name, scene in _scenes(cohort, pictures, looks, pixels_per_degree, progress, degrees):
        width, height = size or scene.frame.size
        with one_blas_thread():
            density = _personal(scene, person, cohort) if person else scene.universal
            full = grids.resize(density, (height, width))
        yield name, full / np.float32(full.sum(dtype=np.float64))


def _personal(scene: Scene, person: Person, cohort: Cohort) -> FloatArray:
    if person.method != "likelihood" and not scene.members.keys() & set(person.members):
        if not set(cohort.members) & set(person.members):
            raise RelookError(
                f'"{person.name}" was calibrated by {person.method} on a panel of '
                f"{listed(person.members, 3)}. Pass their fixations on this image as --panel."
            )
        log.warning(f'The panel is not used: "{person.name}" was calibrated on none of its members.')
        scene = scene.cold
    return personaliser(person.method).predict(scene, person.weights, person.members, cohort.prior)


@one_blas_thread()
def select(
    images: Images,
    n: int,
    cohort: Cohort | None = None,
    method: str = "information",
    panel: Fixations | None = None,
    *,
    pixels_per_degree: float | None = None,
    detector: str = DEFAULT_DETECTOR,
    seed: int = 0,
    progress: Progress = silent,
) -> list[str]:
    """The names of the `n` images to calibrate on, best first. With a panel, only those it viewed."""
    if method not in SELECTIONS:
        raise RelookError(f'There is no method "{method}". Choose from {", ".join(SELECTIONS)}.')
    cohort, pictures = cohort or _shipped(), all_pictures(images)
    looks = panel_looks(panel, pictures)
    usable = _usable({name: pictures[name] for name in looks or pictures})
    _check_count(n, len(usable))
    if method == "random":
        names = list(usable)
        return [names[index] for index in np.random.default_rng(seed).permutation(len(names))[:n]]
    find, members = Detector(detector, cohort.encoder.device), _members(looks)
    measures: dict[str, Any] = {}
    for done, (name, picture) in enumerate(usable.items(), 1):
        with _leaving_out_unreadable():
            [(_, scene)] = _scenes(cohort, {name: picture}, looks, pixels_per_degree, silent)
            if method == "objects":
                measures[name] = selection.scene_variances(scene, find(picture))
            else:
                measures[name] = likelihood.information(scene, members).astype(np.float32)
        progress("Weighing images", done, len(usable))
    _check_count(n, len(measures))
    names, values = list(measures), list(measures.values())
    if method == "objects":
        return [names[index] for index in selection.most_objects(values, n)]
    return [names[index] for index in selection.most_informative(values, cohort.prior.usual(len(members)), n)]


def _check_count(n: int, images: int) -> None:
    if not 1 <= n <= images:
        advice = f"Pass -n from 1 to {images}." if images else "Check --images."
        raise RelookError(f"Cannot choose {n} of {images:,} different images. {advice}")


@contextmanager
def _leaving_out_unreadable() -> Iterator[None]:
    try:
        yield
    except UnreadableImageError as error:
        log.warning(f"Left out {error}")


def _usable(pictures: Mapping[str, Picture]) -> dict[str, Picture]:
    """Those that open, with one name for each, since a second look at the same image teaches little."""
    names: dict[Picture, str] = {}
    for name, picture in pictures.items():
        with _leaving_out_unreadable():
            if all(picture.size):
                names.setdefault(picture, name)
    return {name: picture for picture, name in names.items()}


def _members(panel: Mapping[str, Looks]) -> list[str]:
    return sorted({member for looks in panel.values() for member in looks})


@one_blas_thread()
def calibrate(
    fixations: Fixations,
    images: Images,
    cohort: Cohort | None = None,
    observer: str | None = None,
    method: str | Personaliser = "likelihood",
    panel: Fixations | None = None,
    start: Person | None = None,
    *,
    keep_offset: bool = False,
    pixels_per_degree: float | None = None,
    progress: Progress = silent,
) -> Person:
    """Learn one person, or add these fixations to `start`.

    A clear tracker offset is subtracted first, unless `keep_offset`. `method` is a name, or a method with
    settings of its own, such as `Tensor(rank=20)`.
    """
    cohort, fitter = cohort or _shipped(), personaliser(method) if isinstance(method, str) else method
    if start:
        _check_cohort(start, cohort)
        if {start.method, fitter.name} != {"likelihood"}:
            raise RelookError(
                "Only the likelihood method can take more fixations. Calibrate on all of them at once."
            )
        fitter = Likelihood(start.weights)
    fixations, pictures = attach(one_observer(fixations, observer), images, keep_off_image=True)
    name = fixations.observers[0]
    looks = panel_looks(panel, pictures, without=name)
    degrees = start.diagonal_degrees if start else None
    scenes = dict(_scenes(cohort, pictures, looks, pixels_per_degree, progress, degrees))
    fixations = _checked(fixations, scenes, keep_offset)
    fixations, _ = attach(fixations, pictures)
    members = _members(looks) or cohort.members
    if start and "panel/weights" in start.weights:
        members = start.members
    seen = [(scenes[image], xy) for image, xy in fixations.by_observer()[name].items()]
    return Person(
        name=name,
        method=fitter.name,
        cohort=cohort.id,
        diagonal_degrees=float(np.median([scene.frame.diagonal_degrees for scene, _ in seen])),
        images=len(seen) + (start.images if start else 0),
        fixations=len(fixations) + (start.fixations if start else 0),
        members=members,
        weights=fitter.fit(seen, members, cohort.prior),
    )


def _checked(fixations: Fixations, scenes: Mapping[str, Scene], keep_offset: bool) -> Fixations:
    [looks] = fixations.by_observer().values()
    check_axes(scenes, looks)
    found = _drift([scenes[name] for name in looks], list(looks.values()))
    if not found.clear or keep_offset:
        return fixations
    log.warning(
        f"The tracker seems to have been off by dx {found.dx:.0f}, dy {found.dy:.0f} pixels, and that drift "
        "was subtracted. Pass --keep-offset to have maps of where this tracker will report fixations."
    )
    return fixations.shifted(-found.dx, -found.dy)


def _drift(scenes: Sequence[Scene], points: Sequence[FloatArray]) -> Drift:
    degree = float(np.median([scene.frame.pixels_per_degree for scene in scenes]))
    return find_shift([s.universal for s in scenes], points, degree, [s.frame.size for s in scenes])


def drift(
    fixations: Fixations,
    images: Images,
    cohort: Cohort | None = None,
    pixels_per_degree: float | None = None,
    *,
    progress: Progress = silent,
) -> dict[str, Drift]:
    """Each observer's tracker offset. Fixations off the image count too."""
    fixations, pictures = attach(fixations, images, keep_off_image=True)
    predicted = _scenes(cohort or _shipped(), pictures, {}, pixels_per_degree, progress)
    scenes = {name: Scene(scene.frame, scene.universal) for name, scene in predicted}
    return {
        observer: _drift([scenes[name] for name in looks], list(looks.values()))
        for observer, looks in fixations.by_observer().items()
    }
