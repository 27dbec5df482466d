"""Fixations meet their images, and the usual mistakes are named."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np

from relook.core.arrays import BoolArray, FloatArray
from relook.core.errors import RelookError
from relook.saliency import grids
from relook.saliency.fixations import Fixations, Looks
from relook.saliency.pictures import Images, Picture, all_pictures, match_names
from relook.saliency.scene import Scene

log = logging.getLogger("relook.saliency")

_ORIGIN = "x counts pixels from the image's left edge, and y from its top."


def listed(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def inside(xy: FloatArray, size: FloatArray | tuple[int, int]) -> BoolArray:
    return np.all((xy >= 0) & (xy <= size), axis=1)


def attach(
    fixations: Fixations, images: Images, keep_off_image: bool = False
) -> tuple[Fixations, dict[str, Picture]]:
    """The fixations under their images' own names, less any off the image, and those images."""
    if not len(fixations):
        raise RelookError("There are no fixations.")
    pictures, wanted = all_pictures(images), fixations.images
    matches = match_names(wanted, pictures)
    if missing := [name for name in wanted if name not in matches]:
        place = "among the images" if isinstance(images, Mapping) else f"in {images}"
        more = f", nor {len(missing) - 1:,} more that have fixations" if len(missing) > 1 else ""
        raise RelookError(f'There is no image "{missing[0]}" {place}{more}. Check --images.')
    pictures = {name: pictures[name] for name in matches.values()}
    names = np.array([matches[name] for name in fixations.image], object)
    fixations = Fixations(names, fixations.observer, fixations.xy, fixations.duration_ms)
    kept = on_image(fixations.xy, np.array([pictures[name].size for name in names]), keep_off_image)
    if keep_off_image or kept.all():
        return fixations, pictures
    log.warning(f"Dropped {np.sum(~kept):,} of {len(kept):,} fixations that lie off their image.")
    return fixations[kept], pictures


def on_image(xy: FloatArray, sizes: FloatArray, lenient: bool = False) -> BoolArray:
    """Which fixations lie on their image. It is an error if they seem to be in other coordinates."""
    kept = inside(xy, sizes)
    off, off_if_swapped = np.sum(~kept), np.sum(~inside(xy[:, ::-1], sizes))
    # A tracker's offset could do the same to a handful of fixations, or to many by a little.
    far_off = np.sum(~inside(xy + sizes / 20, sizes * 1.1))
    if off >= max(4, len(xy) / 25) and far_off >= off / 3 and off_if_swapped <= off / 6:
        raise RelookError(
            f"x and y seem to be swapped: {off:,} of {len(xy):,} fixations lie off their image, and "
            f"{off_if_swapped:,} would the other way round. {_ORIGIN}"
        )
    if len(xy) > 2 and np.percentile(abs(xy), 95) <= 1.5 and sizes.min() > 8:
        raise RelookError(f"The fixations seem to be in fractions of the image, not pixels. {_ORIGIN}")
    if off > len(xy) * (0.75 if lenient else 0.5):
        raise RelookError(
            f"{off:,} of {len(xy):,} fixations lie off their image. Are they in the screen's pixels, or "
            f"were the images resized since? {_ORIGIN}"
        )
    return kept


def check_axes(scenes: Mapping[str, Scene], looks: Looks) -> None:
    """Catch turned axes that keep fixations on the image, by how much likelier they are when turned back."""
    turns = {
        "x and y seem to be swapped": lambda xy, size: xy[:, ::-1],
        "y seems to count from the bottom": lambda xy, size: xy * (1, -1) + (0, size[1]),
    }

    def fit(scene: Scene, xy: FloatArray) -> float:
        smooth = grids.as_density(scene.frame.blur(scene.universal), floor=0.2)
        chances = grids.sample(smooth, scene.frame.points(xy)) * smooth.size
        return np.log2(np.where(inside(xy, scene.frame.size), chances, 0.1)).mean()

    as_given = np.array([fit(scenes[name], xy) for name, xy in looks.items()])
    for cause, turn in turns.items():
        turned = [fit(scenes[name], turn(xy, scenes[name].frame.size)) for name, xy in looks.items()]
        gains = turned - as_given
        sure = gains.mean() > 0.5 + 2.5 * max(gains.std(), 0.4) / len(gains) ** 0.5
        if len(gains) > 2 and sure and np.mean(turned) > 0.8:
            raise RelookError(f"{cause}: turned back, the fixations fall on what people look at. {_ORIGIN}")


def one_observer(fixations: Fixations, observer: str | None) -> Fixations:
    names = fixations.observers
    if observer is None and len(names) > 1:
        raise RelookError(
            f"The fixations are of {len(names)} observers. Pass --observer with one of {listed(names)}."
        )
    if observer is not None and observer not in names:
        raise RelookError(
            f'There is no observer "{observer}". The fixations are of {listed(names) or "nobody"}.'
        )
    return fixations.of(observer)


def panel_looks(
    panel: Fixations | None, pictures: Mapping[str, Picture], without: str | None = None
) -> dict[str, Looks]:
    """The panel's fixations on each image that it viewed. Nobody is on their own panel."""
    if panel is None:
        return {}
    panel = panel[panel.observer != without]
    matches = match_names(pictures, panel.images)
    if not matches:
        who = f' by anyone but "{without}"' if without else ""
        raise RelookError(
            f"The panel has no fixations{who} on {listed(list(pictures), 3)}. Leave out --panel."
        )
    panel = panel.among(panel.observers, list(matches.values()))
    sizes = {theirs: pictures[ours].size for ours, theirs in matches.items()}
    kept = on_image(panel.xy, np.array([sizes[name] for name in panel.image]))
    if not kept.all():
        log.warning(
            f"Dropped {np.sum(~kept):,} of the panel's {len(kept):,} fixations that lie off their image."
        )
    found = panel[kept].by_image()
    if len(matches) < len(pictures):
        log.warning(f"The panel did not view {listed([n for n in pictures if n not in matches], 3)}.")
    return {ours: found[theirs] for ours, theirs in matches.items() if theirs in found}
