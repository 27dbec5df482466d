"""The page that shows an image's universal map, each person's, and their differences."""

import io
import secrets
import tempfile
import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from fastapi import Body, FastAPI, Query, Response
from PIL import Image

from relook import saliency
from relook.core.errors import RelookError, UnreadableImageError
from relook.images.decode import decode, upright_size
from relook.saliency.pictures import match_names
from relook.web.base import Json, create_app
from relook.web.pictures import picture_response

SHOWN_SIDE = 1280
MAP_SIDE = 480
MOST_DOTS = 2_000
_VIEWS_KEPT = 8


@dataclass(frozen=True)
class _View:
    picture: Image.Image
    layers: list[bytes]


class Viewer:
    """Predicts an image's maps, and keeps the last few images in memory alone."""

    def __init__(
        self,
        cohort: saliency.Cohort,
        people: Sequence[saliency.Person],
        fixations: saliency.Fixations | None = None,
        pixels_per_degree: float | None = None,
    ):
        self.cohort, self.people, self.fixations = cohort, people, fixations
        self._pixels_per_degree = pixels_per_degree
        self._views: OrderedDict[str, _View] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, path: Path, name: str, size: tuple[int, int] | None = None) -> dict[str, Any]:
        """What the page shows for an image. `size` is the one that its fixations were recorded in."""
        size = size or upright_size(path)
        picture = decode(path, at_least=SHOWN_SIDE)
        picture.thumbnail((SHOWN_SIDE, SHOWN_SIDE))
        seen = self._fixations_on(name)
        panels = [{"title": "Universal", "kind": "map", "dots": _dots(seen, size)}]
        for person in self.people:
            dots = _dots(seen.of(observer=person.name) if seen else None, size)
            panels.append({"title": person.name, "kind": "map", "dots": dots})
            panels.append({"title": f"{person.name} less universal", "kind": "difference", "dots": dots})
        id = secrets.token_hex(8)
        with self._lock:
            self._views[id] = _View(picture, [_png(layer) for layer in self._layers(picture, size)])
            if len(self._views) > _VIEWS_KEPT:
                self._views.popitem(last=False)
        return {"id": id, "name": name, "size": size, "panels": panels}

    def get(self, id: str) -> _View:
        if (view := self._views.get(id)) is None:
            raise RelookError("That image is no longer held. Drop it in again.")
        return view

    def _layers(self, picture: Image.Image, size: tuple[int, int]) -> list[Image.Image]:
        width, height = (max(1, round(side * MAP_SIDE / max(picture.size))) for side in picture.size)
        degree = self._pixels_per_degree and self._pixels_per_degree * picture.width / size[0]
        universal, *personal = (
            saliency.predict(picture, self.cohort, person, size=(width, height), pixels_per_degree=degree)
            for person in (None, *self.people)
        )
        # One scale for all maps and one for all differences, so that a colour means the same in each.
        peak = max(float(density.max()) for density in (universal, *personal))
        widest = max((float(np.abs(density - universal).max()) for density in personal), default=0)
        layers = [saliency.heat_layer(universal, peak=peak)]
        for density in personal:
            layers.append(saliency.heat_layer(density, peak=peak))
            layers.append(saliency.heat_layer(density - universal, difference=True, peak=widest))
        return layers

    def _fixations_on(self, name: str) -> saliency.Fixations | None:
        if self.fixations is None:
            return None
        match = match_names([name], self.fixations.images).get(name)
        return None if match is None else self.fixations.of(image=match)


def _dots(fixations: saliency.Fixations | None, size: tuple[int, int]) -> list[list[float]]:
    if not fixations:
        return []
    xy = fixations.xy[((fixations.xy >= 0) & (fixations.xy < size)).all(axis=1)]
    return xy[:: len(xy) // MOST_DOTS + 1].astype(float).round(1).tolist()


def _png(layer: Image.Image) -> bytes:
    encoded = io.BytesIO()
    layer.save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()


def view_app(viewer: Viewer, images: Mapping[str, Path]) -> FastAPI:
    """`images` are offered in a list, beside whatever the user drops in."""
    app = create_app("saliency/view.html")
    names = list(images)
    side = Query(ge=1, le=10**6)

    @app.get("/api/view")
    def describe() -> Json:
        return Json({"images": names, "people": len(viewer.people)})

    @app.get("/api/view/listed/{index}")
    def listed(index: int) -> Json:
        if not 0 <= index < len(names):
            raise RelookError(f"There is no image {index}.")
        return Json(viewer.add(images[names[index]], names[index]))

    @app.post("/api/view")
    def dropped(
        content: Annotated[bytes, Body(media_type="application/octet-stream")],
        name: str,
        width: Annotated[int | None, side] = None,
        height: Annotated[int | None, side] = None,
    ) -> Json:
        """`width` and `height` are the original's, if the page had to shrink it to send it."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "dropped")
            path.write_bytes(content)
            try:
                return Json(viewer.add(path, name, (width, height) if width and height else None))
            except UnreadableImageError as error:
                raise RelookError(str(error).replace(str(path), name)) from error

    @app.get("/api/view/{id}/picture")
    def picture(id: str) -> Response:
        return picture_response(viewer.get(id).picture)

    @app.get("/api/view/{id}/layers/{number}")
    def layer(id: str, number: int) -> Response:
        layers = viewer.get(id).layers
        if not 0 <= number < len(layers):
            raise RelookError(f"There is no map {number}.")
        return Response(layers[number], media_type="image/png")

    return app
