"""The options of commands that read a live tracker."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relook.core.errors import RelookError

if TYPE_CHECKING:
    from fastapi import FastAPI

SOURCES_HELP = (
    "An eye tracker: gazepoint[:HOST:PORT], lsl[:NAME], post, replay:FILE, or pointer as a stand-in."
)

Gaze = Annotated[str | None, typer.Option(metavar="SOURCE", help=SOURCES_HELP)]
GazeModel = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A relevance model from `relook gaze train`.")
]


def tracking(app: "FastAPI", gaze: str | None, gaze_model: Path | None = None) -> AbstractContextManager:
    """Serve a review app inside this block, and it has the tracker that the options name, if any."""
    if gaze is None:
        if gaze_model:
            raise RelookError("--gaze-model needs a tracker. Name one with --gaze.")
        return nullcontext()
    from relook.web.gaze_review import with_gaze

    return with_gaze(app, gaze, gaze_model)
