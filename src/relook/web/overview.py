"""Progress, history, and the changes that are made away from a page of cards."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from relook.core.errors import RelookError
from relook.review.status import Status
from relook.web.base import Json
from relook.web.desk import CurrentDesk

CURVE_POINTS = 120
LISTED = 200
"""Conflicts and unreadable files past this many are counted, not listed."""
HISTORY_STEP = 50

router = APIRouter(prefix="/api")


class Revision(BaseModel):
    id: int
    as_of: int
    tags: list[str] | None = None
    excluded: bool | None = None


class Renaming(BaseModel):
    names: list[tuple[str, str]]


def looks_at_random(status: Status, known_errors: int | None) -> float | None:
    """The cards that a random order would be expected to show for as many fixes.

    None where an item has several tags, since a random order of all item-tag pairs is no fair rival.
    """
    if not status.one_tag or status.errors_left is None:
        return None
    errors = known_errors or status.errors_fixed + status.errors_left.estimate
    # The mean of the negative hypergeometric distribution.
    return min(status.items, status.errors_fixed * (status.items + 1) / (errors + 1))


def thinned(curve: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """From the origin to the last point, by at most `CURVE_POINTS` steps."""
    return [(0, 0), *reversed(curve[:: -(len(curve) // CURVE_POINTS + 1)])]


@router.get("/indexing")
def indexing(desk: CurrentDesk) -> Json:
    return Json(vars(desk.project.indexing))


@router.get("/status")
def status(desk: CurrentDesk, request: Request) -> Json:
    project = desk.project
    as_of, status = project.as_of, project.status()
    left, audit = status.errors_left, status.audit
    counts = ("items", "one_tag", "cards_seen", "errors_fixed", "skipped", "excluded", "machine_tagged")
    return Json(
        {name: getattr(status, name) for name in counts}
        | {
            "as_of": as_of,
            "errors_left": left
            and {"estimate": float(left.estimate), "low": int(left.low), "high": int(left.high)},
            "looks_at_random": looks_at_random(status, request.app.state.known_errors),
            "audit": audit and str(audit),
            "curve": thinned(status.curve),
            "tags": [vars(row) for row in status.tags],
            "look_alikes": status.look_alikes,
            "conflicts": _listed([vars(conflict) for conflict in status.conflicts]),
            "unreadable": _listed(list(status.unreadable.items())),
        }
    )


def _listed(rows: list[Any]) -> dict[str, Any]:
    return {"count": len(rows), "first": rows[:LISTED]}


@router.get("/history")
def history(
    desk: CurrentDesk, skip: Annotated[int, Query(ge=0, le=10**9)] = 0, changes_only: bool = False
) -> Json:
    as_of = desk.project.as_of
    entries = desk.project.history(HISTORY_STEP + 1, skip, changes_only)
    return Json(
        {"as_of": as_of, "entries": [*map(vars, entries[:HISTORY_STEP])], "more": len(entries) > HISTORY_STEP}
    )


@router.post("/revise")
def revise(revision: Revision, desk: CurrentDesk) -> Json:
    project = desk.project
    if not 0 <= revision.id < len(project.collection):
        raise RelookError(f"There is no item {revision.id}.")
    item = project.collection.items[revision.id]
    project.revise(item, revision.tags, revision.excluded, desk.reviewer, revision.as_of)
    return Json({"as_of": project.as_of})


@router.post("/rename")
def rename(renaming: Renaming, desk: CurrentDesk) -> Json:
    desk.project.rename_tags(dict(renaming.names), desk.reviewer)
    return Json({"as_of": desk.project.as_of})
