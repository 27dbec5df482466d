"""The review loop over HTTP: show a page, save it, take it back."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from relook.core.cards import Card, Group
from relook.core.decisions import Action
from relook.core.errors import RelookError
from relook.web.base import Json
from relook.web.desk import CurrentDesk, Desk

EXAMPLES_BESIDE = 3
EXAMPLES_ON_REQUEST = 12
PAGES_AHEAD = 3
"""The next page depends on this one's answers, so more than one page's images are loaded ahead."""

router = APIRouter(prefix="/api")


class Scope(BaseModel):
    tag: str | None = None
    audit: bool = False


class Submission(BaseModel):
    """`Review.submit`'s arguments, with cards named by id."""

    page: str
    changes: dict[int, list[str]] = {}
    skipped: list[int] = []
    excluded: list[int] = []
    unseen: list[int] = []
    second_look: list[int] = []
    gaze: dict[int, float] = {}


@router.get("/page")
def current(desk: CurrentDesk) -> Json:
    with desk.lock:
        return Json(_view(desk))


@router.post("/scope")
def choose(scope: Scope, desk: CurrentDesk) -> Json:
    with desk.lock:
        desk.choose(scope.tag, scope.audit)
        return Json(_view(desk))


@router.post("/submit")
def submit(sent: Submission, desk: CurrentDesk) -> Json:
    with desk.lock:
        page = desk.shown(sent.page)
        item = {card.index: card.item for card in page.cards}
        named = {*sent.changes, *sent.skipped, *sent.excluded, *sent.unseen, *sent.second_look, *sent.gaze}
        if stray := named - item.keys():
            raise RelookError(f"Card {min(stray)} is not on this page. Nothing was saved.")
        desk.review.submit(
            page,
            {item[id]: tags for id, tags in sent.changes.items()},
            skipped=[item[id] for id in sent.skipped],
            excluded=[item[id] for id in sent.excluded],
            unseen=[item[id] for id in sent.unseen],
            second_look=[item[id] for id in sent.second_look],
            gaze={item[id]: relevance for id, relevance in sent.gaze.items()},
        )
        return Json(_view(desk))


@router.post("/undo")
def undo(desk: CurrentDesk) -> Json:
    with desk.lock:
        action = desk.review.undo()
        return Json({**_view(desk), "undone": action and _undone(action)})


@router.get("/upcoming")
def upcoming(desk: CurrentDesk) -> Json:
    return Json([] if desk.waiting else desk.review.upcoming(PAGES_AHEAD * desk.review.page_size))


@router.post("/examples")
def examples(scope: Scope, desk: CurrentDesk) -> Json:
    return Json(desk.project.examples(scope.tag or "", EXAMPLES_ON_REQUEST))


def _view(desk: Desk) -> dict[str, Any]:
    waiting = desk.waiting
    page = desk.turn()
    return {
        "scope": {"tag": desk.review.tag, "audit": desk.review.audit},
        "waiting": waiting and page is None,
        "page": page and {"id": page.id, "groups": [_group(desk, group) for group in page.groups]},
    }


def _group(desk: Desk, group: Group) -> dict[str, Any]:
    asked = {card.index for card in group.cards}
    typical = [id for id in desk.project.examples(group.tag, EXAMPLES_BESIDE) if id not in asked]
    return {
        "tag": group.tag,
        "problem": group.problem,
        "examples": typical,
        "cards": [*map(_card, group.cards)],
    }


def _card(card: Card) -> dict[str, Any]:
    fields = vars(card) | {"probability": float(card.probability), "box": card.box is not None}
    return {"id": fields.pop("index"), **fields}


def _undone(action: Action) -> dict[str, Any]:
    """With a page's answers, so that they come back as marks."""
    answers = [
        {"item": d.item, "tag": d.tag, "answer": d.answer, "before": d.before, "after": d.after}
        for d in (action.decisions if action.page else ())
        if d.answer in ("changed", "skipped", "excluded")
    ]
    return {"kind": action.kind, "answers": answers}
