"""The study's page, for one participant."""

from typing import Annotated, Any, Literal

from fastapi import FastAPI, Response
from pydantic import BaseModel, Field

from relook.core.errors import RelookError
from relook.gaze.live import Tracker
from relook.gaze.relevance import RelevanceModel
from relook.images.thumbnails import thumbnail
from relook.study.design import QUESTIONS
from relook.study.records import Mark
from relook.study.sitting import Sitting
from relook.web.base import Json, create_app
from relook.web.gaze import add_gaze
from relook.web.pictures import jpeg_response
from relook.web.voice import VoiceOptions, voice_router

Milliseconds = Annotated[float, Field(ge=0, le=1e10)]


class Marked(BaseModel):
    page: str
    image: int
    how: Literal["click", "clear", "menu", "speech"]
    tag: str | None = None
    at_ms: Milliseconds


class Finished(BaseModel):
    page: str
    duration_ms: Milliseconds
    gaze: dict[int, Annotated[float, Field(ge=0, le=1)]] = {}


class Answered(BaseModel):
    task: int
    answers: dict[str, bool]


def study_app(
    sitting: Sitting,
    tracker: Tracker,
    relevance: RelevanceModel | None = None,
    voice: VoiceOptions | None = None,
) -> FastAPI:
    app = create_app("study/index.html")
    app.include_router(voice_router(lambda: sitting.design.vocabulary, voice or VoiceOptions()))
    watcher = add_gaze(app, tracker, relevance)
    collection = sitting.project.collection
    if tracker.source.label not in sitting.participant.trackers:
        sitting.participant.trackers.append(tracker.source.label)

    def item(id: Any) -> str:
        if not (isinstance(id, int) and 0 <= id < len(collection)):
            raise RelookError(f"There is no image {id}.")
        return collection.items[id]

    @app.get("/images/{id}")
    def image(id: int) -> Response:
        item(id)
        return jpeg_response(thumbnail(collection.path(id), collection.box(id)))

    @app.get("/api/study")
    def state() -> Json:
        return _state(sitting)

    @app.post("/api/study/mark")
    def mark(said: Marked) -> Json:
        sitting.mark(said.page, Mark(item(said.image), said.how, said.tag, said.at_ms))
        return _state(sitting)

    @app.post("/api/study/page")
    def finish_page(said: Finished) -> Json:
        seen = watcher.recording(said.page)
        seen = seen and seen._replace(items=list(map(item, seen.items)))
        sitting.finish_page(said.page, said.duration_ms, {item(id): g for id, g in said.gaze.items()}, seen)
        return _state(sitting)

    @app.post("/api/study/answers")
    def answer(said: Answered) -> Json:
        sitting.answer(said.task, said.answers)
        return _state(sitting)

    return app


def _state(sitting: Sitting) -> Json:
    """All that the page shows. It never holds a right tag or a file's name, which could give one away."""
    with sitting.lock:
        if sitting.stage == "done":
            return Json({"stage": "done"})
        task = sitting.task
        state = {
            "stage": sitting.stage,
            "task": sitting.task_number,
            "tasks": len(sitting.participant.tasks),
            "variant": task.variant,
            "tag": task.tag,
            "vocabulary": sitting.design.vocabulary,
            "questions": QUESTIONS,
            "pages": sitting.design.pages,
        }
        if sitting.stage == "questions":
            return Json(state)
        id, record = sitting.page().id, sitting.task.pages[-1]
        changes = record.changes(task.tag)
        page = {
            "id": id,
            "number": task.pages_done,
            "spent_ms": max((mark.at_ms for mark in record.marks), default=0),
            "images": [
                {"id": sitting.places[item], "wrong": item in changes, "tag": changes.get(item)}
                for item in record.items
            ],
        }
        return Json(state | {"page": page})
