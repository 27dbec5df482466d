"""The collection's images, asked for by id and never by path."""

from collections.abc import Callable
from pathlib import Path

from fastapi import APIRouter, Response

from relook.core.collection import Box
from relook.core.errors import UnreadableImageError
from relook.images.thumbnails import full_size, thumbnail
from relook.review.project import Project
from relook.web.base import Json
from relook.web.desk import CurrentDesk
from relook.web.pictures import jpeg_response

router = APIRouter(prefix="/images")


@router.get("/{id}")
def small(id: int, desk: CurrentDesk) -> Response:
    return _encoded(desk.project, id, thumbnail)


@router.get("/{id}/full")
def large(id: int, desk: CurrentDesk) -> Response:
    return _encoded(desk.project, id, full_size)


def _encoded(project: Project, id: int, encode: Callable[[Path, Box | None], bytes]) -> Response:
    collection = project.collection
    if not 0 <= id < len(collection):
        return Json({"error": f"There is no image {id}."}, 404)
    try:
        return jpeg_response(encode(collection.path(id), collection.box(id)))
    except UnreadableImageError as error:
        project.set_aside(id, str(error))
        return Json({"error": str(error)}, 404)
