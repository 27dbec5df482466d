"""The routes that hear a spoken tag. Audio lives only as long as its request."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from fastapi import APIRouter, FastAPI
from pydantic import Base64Bytes, BaseModel

from relook.core.errors import RelookError
from relook.review.project import Project
from relook.web.base import Json
from relook.web.review_app import extend

if TYPE_CHECKING:
    from relook.speech import Recogniser


@dataclass(frozen=True)
class VoiceOptions:
    model: str | None = None
    language: str | None = None
    aliases: Path | None = None


class Listening(BaseModel):
    tags: list[str] = []
    """Tags to hear besides the collection's, such as those made on a page that is not saved yet."""
    commands: bool = False


class Utterance(Listening):
    samples: Base64Bytes
    """Mono, 16-bit and little-endian."""
    rate_hz: int
    likely: list[str] = []


def voice_router(vocabulary: Callable[[], Sequence[str]], options: VoiceOptions) -> APIRouter:
    """No model is loaded until a page turns its microphone on."""
    router = APIRouter(prefix="/api/voice")
    aliases = _read_aliases(options.aliases)
    building = threading.Lock()

    @lru_cache(maxsize=4)
    def built(tags: tuple[str, ...], commands: bool) -> "Recogniser":
        from relook.speech import Recogniser

        return Recogniser(tags, aliases, model=options.model, language=options.language, commands=commands)

    def recogniser(listening: Listening) -> "Recogniser":
        tags = tuple(dict.fromkeys([*vocabulary(), *listening.tags]))
        with building:
            return built(tags, listening.commands)

    @router.post("/prepare", status_code=204)
    def prepare(listening: Listening) -> None:
        recogniser(listening)

    @router.post("/hear")
    def hear(utterance: Utterance) -> Json:
        if len(utterance.samples) % 2:
            raise RelookError("The audio ends in half a sample. Send 16-bit samples.")
        samples = np.frombuffer(utterance.samples, "<i2")
        return Json(asdict(recogniser(utterance).hear(samples, utterance.rate_hz, likely=utterance.likely)))

    return router


def add_voice(app: FastAPI, project: Project, options: VoiceOptions) -> FastAPI:
    """Give the review page its microphone."""
    return extend(app, voice_router(lambda: project.vocabulary, options), "voice/main.js")


def _read_aliases(path: Path | None) -> dict[str, list[str]]:
    """Read at the start, so that a mistake in the file is reported where the command was typed."""
    if path is None:
        return {}
    from relook.speech import read_aliases

    return read_aliases(path)
