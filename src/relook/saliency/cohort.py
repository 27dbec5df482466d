"""A cohort: the universal map, each member's map, and how people tend to differ."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError
from relook.saliency import grids, network
from relook.saliency.features import Encoder, Reduction
from relook.saliency.pictures import Picture
from relook.saliency.prior import Prior
from relook.saliency.scene import Frame, Scene
from relook.saliency.storage import Arrays, digest, prefixed, read_model, under, write_model
from relook.saliency.threads import one_blas_thread
from relook.saliency.traits import central

SHIPPED = Path(__file__).with_name("osie.safetensors")
SCENES_KEPT = 128
SCATTER_DEGREES = 0.5
"""How far fixations stray from their target, whatever the size of the image."""


def frame_for(
    size: tuple[int, int], shape: grids.Shape, given: float | None, diagonal_degrees: float
) -> Frame:
    """A frame at the `given` pixels per degree or, without any, one whose diagonal spans so many degrees."""
    pixels_per_degree = float(np.hypot(*size)) / diagonal_degrees if given is None else given
    if not 0.1 < np.hypot(*size) / (pixels_per_degree or np.nan) < 1000:
        raise RelookError(
            f"At {pixels_per_degree:g} pixels per degree, nobody could view an image of {size[0]}x{size[1]}. "
            "Check --pixels-per-degree: on a desktop screen it is about 35."
        )
    return Frame(size, pixels_per_degree, shape)


def universal_map(heads: Sequence[network.Weights], features: FloatArray, frame: Frame) -> FloatArray:
    """The heads' mean density, with a little kept back for viewers and trackers unlike the cohort's."""
    place = network.places(features.shape[:2])
    logits = np.concatenate([network.head(weights, features[None], place) for weights in heads])
    sharp = grids.blur(grids.softmax(logits).mean(axis=0), network.HEAD_BLUR_CELLS)
    middle = central(frame.shape, frame.cells_per_degree * frame.diagonal_degrees / 8)
    return grids.as_density(0.92 * sharp + 0.05 * frame.blur(sharp) + 0.03 * middle, floor=0.005)


def content_maps(features: FloatArray, axes: FloatArray) -> FloatArray:
    return np.moveaxis(features @ axes, 2, 0)


@dataclass(eq=False)
class Cohort:
    members: list[str]
    encoder: Encoder
    diagonal_degrees: float
    """How large the cohort's images were to the eye."""
    reduction: Reduction
    heads: list[Arrays]
    decoders: Arrays
    content_axes: FloatArray
    """The directions among the features that serve as traits."""
    prior: Prior

    def __post_init__(self) -> None:
        self._recent = lru_cache(SCENES_KEPT)(self._scene)

    @cached_property
    def id(self) -> str:
        """The same for the same weights, wherever the encoder lies."""
        return digest(self._arrays(), {})

    def scene(
        self, picture: Picture, pixels_per_degree: float | None = None, diagonal_degrees: float | None = None
    ) -> Scene:
        shape, degrees = self.encoder.map_shape(picture), diagonal_degrees or self.diagonal_degrees
        return self._recent(picture, frame_for(picture.size, shape, pixels_per_degree, degrees))

    @one_blas_thread()
    def _scene(self, picture: Picture, frame: Frame) -> Scene:
        features = self.reduction(self.encoder(picture))
        universal = universal_map(self.heads, features, frame)
        if (ratio := frame.diagonal_degrees / self.diagonal_degrees) < 0.99:
            universal = frame.blur(universal, SCATTER_DEGREES * (1 - ratio**2) ** 0.5)

        def differences() -> Mapping[str, FloatArray]:
            inputs = network.decoder_input(frame.blur(universal), features.shape[:2])
            guess = network.decoders(self.decoders, features[None], inputs[None])[-1][0]
            maps = (
                grids.resize(np.moveaxis(guess, 2, 0), frame.shape) * network.DIFFERENCE_UNIT / universal.size
            )
            return dict(zip(self.members, maps, strict=True))

        return Scene(frame, universal, content_maps(features, self.content_axes), differences)

    def _arrays(self) -> Arrays:
        arrays = {"mean": self.reduction.mean, "axes": self.reduction.axes.astype(np.float16)}
        arrays |= {"content_axes": self.content_axes}
        arrays |= prefixed("decoders", self.decoders) | prefixed("prior", asdict(self.prior))
        for number, head in enumerate(self.heads):
            arrays |= prefixed(f"head{number}", head)
        return arrays

    def save(self, path: Path | str) -> None:
        facts: dict[str, Any] = {"members": self.members, "diagonal_degrees": self.diagonal_degrees}
        facts |= {"encoder": self.encoder.name, "layers": self.encoder.layers, "tokens": self.encoder.tokens}
        write_model(Path(path), "cohort", self._arrays(), facts | {"heads": len(self.heads)})


def load_cohort(path: Path | str | None = None, device: str = "auto", encoder: str | None = None) -> Cohort:
    """A cohort from a file, or the one that ships with Relook. `encoder` is a folder with its encoder."""
    arrays, facts = read_model(Path(path or SHIPPED), "cohort", "train")
    return Cohort(
        members=facts["members"],
        encoder=Encoder(encoder or facts["encoder"], facts["layers"], facts["tokens"], device),
        diagonal_degrees=facts["diagonal_degrees"],
        reduction=Reduction(arrays["mean"], arrays["axes"].astype(np.float32)),
        heads=[under(f"head{number}", arrays) for number in range(facts["heads"])],
        decoders=under("decoders", arrays),
        content_axes=arrays["content_axes"],
        prior=Prior(**under("prior", arrays)),
    )
