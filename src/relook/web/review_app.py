"""The review page's app, and how voice and gaze join it."""

import hashlib
import os
import secrets
from collections.abc import Sequence

from fastapi import APIRouter, FastAPI

from relook.review.project import Project
from relook.web import downloads, overview, thumbnails, turns
from relook.web.base import Json, Reviewer, create_app
from relook.web.desk import Desk


def review_app(
    project: Project,
    *,
    reviewers: Sequence[str] = (),
    title: str | None = None,
    page_size: int = 24,
    tag: str | None = None,
    ranker: str = "default",
    audit: bool = False,
    known_errors: int | None = None,
) -> FastAPI:
    """Serve it for the same `reviewers`. `tag` and `audit` are only where each of them starts.

    `known_errors` is how many errors the collection came with. Without it, looks saved rest on an estimate.
    """
    app = create_app("review/index.html")
    app.state.modules = []
    app.state.known_errors = known_errors
    app.state.desks = {
        name: Desk(project, name, page_size=page_size, tag=tag, ranker=ranker, audit=audit)
        for name in reviewers or [""]
    }
    for part in (thumbnails, turns, overview, downloads):
        app.include_router(part.router)
    # The browser keeps unsent marks under this key, so it must be the same after a restart.
    place = os.fsencode(project.folder.resolve()) if project.folder else secrets.token_bytes()
    facts = {
        "key": hashlib.sha256(place).hexdigest()[:16],
        "name": title or project.collection.root.resolve().name,
        "one_tag_only": project.collection.one_tag,
        "team": len(reviewers) > 1,
    }

    @app.get("/api/project")
    def describe(reviewer: Reviewer) -> Json:
        return Json({**facts, "reviewer": reviewer, "modules": app.state.modules})

    return app


def extend(app: FastAPI, router: APIRouter, module: str) -> FastAPI:
    """Add routes, and a module of `static/` whose `start(review)` the page calls."""
    app.include_router(router)
    app.state.modules.append(module)
    return app
