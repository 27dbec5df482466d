"""Gaze on the review page, where the collection's own photos can check the tracker in place of dots."""

import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fastapi import APIRouter, FastAPI, Response
from pydantic import BaseModel, Field

from relook.core.collection import Collection
from relook.core.errors import RelookError, UnreadableImageError
from relook.gaze.live import Watcher, open_tracker
from relook.gaze.relevance import RelevanceModel
from relook.images.decode import decode, upright_size
from relook.web.desk import CurrentDesk
from relook.web.gaze import add_gaze
from relook.web.gaze_photos import check_on_photos
from relook.web.pictures import picture_response
from relook.web.review_app import extend

PHOTOS = 10
LEAST_SIDE = 128
"""A smaller image is a blur at the size of the screen, with nothing in it to draw the eye."""
_MOST_TRIED = 200


class _Viewed(BaseModel):
    photo: int
    page_id: str


class _Viewings(BaseModel):
    viewings: list[_Viewed] = Field(min_length=1, max_length=PHOTOS)


@contextmanager
def with_gaze(app: FastAPI, source: str, model: Path | None = None) -> Iterator[Watcher]:
    """Gives a review app the tracker that `--gaze` names, for the length of the block."""
    relevance = RelevanceModel.load(model) if model else None
    with open_tracker(source) as tracker:
        watcher = add_gaze(app, tracker, relevance)
        extend(app, _photo_routes(watcher), "gaze/main.js")
        yield watcher


def _photo_routes(watcher: Watcher) -> APIRouter:
    router = APIRouter(prefix="/api/gaze/photos")

    @router.get("")
    def choose(desk: CurrentDesk) -> list[int]:
        return _draw_photos(desk.project.collection)

    @router.get("/{id}")
    def photo(id: int, desk: CurrentDesk) -> Response:
        return picture_response(decode(_path(desk.project.collection, id), at_least=1080))

    @router.post("")
    def judge(shown: _Viewings, desk: CurrentDesk) -> dict:
        paths = [_path(desk.project.collection, one.photo) for one in shown.viewings]
        recordings = [watcher.recording(one.page_id) for one in shown.viewings]
        result = check_on_photos(paths, recordings, watcher.screen.pixels_per_degree)
        return watcher.check_shift(*result)._asdict()

    return router


def _path(collection: Collection, id: int) -> Path:
    if not 0 <= id < len(collection):
        raise RelookError(f"There is no image {id}.")
    return collection.path(id)


def _draw_photos(collection: Collection) -> list[int]:
    chosen: dict[str, int] = {}
    for index in random.sample(range(len(collection)), min(len(collection), _MOST_TRIED)):
        with suppress(UnreadableImageError):
            if min(upright_size(collection.path(index))) >= LEAST_SIDE:
                chosen[collection.files[index]] = index
        if len(chosen) == PHOTOS:
            return list(chosen.values())
    raise RelookError(
        f"This check needs {PHOTOS} photos of at least {LEAST_SIDE} pixels a side. Use the dots."
    )
