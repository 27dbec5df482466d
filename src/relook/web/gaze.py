"""A tracker's routes: the page's link to it, and the endpoint that other programs post samples to."""

from contextlib import suppress
from typing import Any

import numpy as np
from fastapi import FastAPI, Response, WebSocket, WebSocketDisconnect
from fastapi.concurrency import run_in_threadpool

from relook.core.errors import RelookError
from relook.gaze.live import Dot, Layout, Screen, Tracker, Watcher
from relook.gaze.live.clock import RemoteClock, now_ms
from relook.gaze.live.sources.posted import Pointer, Posted
from relook.gaze.live.tracker import TooFastError
from relook.gaze.relevance import RelevanceModel
from relook.web import gaze_messages as said
from relook.web.base import Json

IN_USE = 4001
"""The code that closes a second page's link: one tracker watches one pair of eyes."""
_MALFORMED = 1007


def add_gaze(app: FastAPI, tracker: Tracker, relevance: RelevanceModel | None = None) -> Watcher:
    """Adds the routes that `static/gaze/` talks to. The tracker starts when a page first connects."""
    watcher = Watcher(tracker.buffer, relevance, stand_in=isinstance(tracker.source, Pointer))
    holder: WebSocket | None = None

    @app.websocket("/api/gaze/link")
    async def link(page: WebSocket, take: bool = False) -> None:
        nonlocal holder
        await page.accept()
        if holder and not take:
            return await page.close(IN_USE)
        holder = page
        conversation = Conversation(tracker, watcher)
        try:
            with suppress(WebSocketDisconnect):
                while True:
                    text = await page.receive_text()
                    if holder is not page:
                        return await page.close(IN_USE)
                    if reply := await run_in_threadpool(conversation.hear, text, now_ms()):
                        await page.send_json(reply)
        except (ValueError, KeyError):
            await page.close(_MALFORMED)
        finally:
            if holder is page:
                holder = None
                watcher.hide(now_ms())

    @app.post("/api/gaze/samples")
    def post_samples(posted: said.PostedSamples) -> Response:
        if type(tracker.source) is not Posted:
            raise RelookError("Relook is reading another source of gaze. Start it with --gaze post.")
        try:
            tracker.push(posted.batch())
        except TooFastError as error:
            tracker.problem = str(error)
            return Json({"error": str(error)}, 429, {"retry-after": "1"})
        return Response(status_code=204)

    return watcher


class Conversation:
    """One page's messages, in the order that it sent them."""

    def __init__(self, tracker: Tracker, watcher: Watcher):
        self._tracker, self._watcher = tracker, watcher
        self._clock = RemoteClock()

    def hear(self, text: str, arrived_ms: float) -> dict[str, Any] | None:
        message = said.MESSAGES.validate_json(text)
        self._tracker.screen = self._watcher.screen = Screen(*message.screen)
        self._tracker.start()
        answer = self._answer(message, self._clock.offset_ms(message.now_ms, arrived_ms))
        return None if message.id is None else {"id": message.id, "answer": answer}

    def _answer(self, message: said.AnyMessage, offset_ms: float) -> Any:
        watcher, t_ms = self._watcher, message.now_ms + offset_ms
        match message:
            case said.Shown():
                rects = np.reshape(message.rects, (len(message.items), 4))
                watcher.show(
                    message.page_id, message.items, Layout(t_ms, rects, message.view, message.covers)
                )
            case said.Hidden():
                watcher.hide(t_ms)
            case said.Clicked():
                watcher.click(t_ms, message.x, message.y)
            case said.Pointed() if watcher.stand_in:
                with suppress(TooFastError):
                    self._tracker.push(message.batch())
            case said.AskState():
                return self._state()
            case said.AskLookedAt():
                return watcher.looked_at(message.onset_ms + offset_ms)
            case said.AskVerdict():
                return watcher.verdict(message.page_id, t_ms, message.changed, message.set_aside)._asdict()
            case said.AskDots():
                dots = [Dot(x, y, start + offset_ms, end + offset_ms) for x, y, start, end in message.dots]
                return watcher.check_dots(dots)._asdict()
        return None

    def _state(self) -> dict[str, Any]:
        tracker, watcher = self._tracker, self._watcher
        watcher.judge_clicks(now_ms())
        return {
            "source": tracker.source.label,
            "stand_in": watcher.stand_in,
            "posted": type(tracker.source) is Posted,
            "state": tracker.state(),
            "problem": tracker.problem,
            "standing": watcher.health.standing,
            "drift_deg": float(np.hypot(*watcher.health.drift_deg)),
            "check": watcher.check and watcher.check._asdict(),
            "point": watcher.point(now_ms()),
            "age_ms": min(now_ms() - tracker.buffer.newest_ms, 1e9),
        }
