"""Where one reviewer works: the part of the collection they chose, and the pages they were shown."""

import threading
from collections import OrderedDict
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from relook.core.cards import Page
from relook.core.errors import StalePageError
from relook.review.project import Project
from relook.web.base import Reviewer

PAGES_KEPT = 50
"""A tab left open on an older page than these is told to reload."""


class Desk:
    """Hold `lock` around `choose` and `turn`: one reviewer may have several tabs open."""

    def __init__(
        self, project: Project, reviewer: str, *, page_size: int, tag: str | None, ranker: str, audit: bool
    ) -> None:
        self.project = project
        self.reviewer = reviewer
        self.lock = threading.Lock()
        self.review = project.review(
            page_size=page_size, tag=tag, ranker=ranker, reviewer=reviewer, audit=audit
        )
        self._shown: OrderedDict[str, Page] = OrderedDict()

    @property
    def waiting(self) -> bool:
        """There are too few features yet to draw a page from."""
        return self.review.ranker == "default" and not self.project.indexing.ready

    def choose(self, tag: str | None, audit: bool) -> None:
        """Review one tag, or all, or a random sample."""
        old = self.review
        if (tag, audit) != (old.tag, old.audit):
            self.review = self.project.review(
                page_size=old.page_size, tag=tag, ranker=old.ranker, reviewer=self.reviewer, audit=audit
            )
            old.release()

    def turn(self) -> Page | None:
        """The page to show, which stays the same until it is submitted."""
        if self.review.tag is not None and self.review.tag not in self.project.vocabulary:
            self.choose(None, audit=False)  # The tag was renamed.
        if self.waiting:
            self.project.index_in_background()
            return None
        page = self.review.next_page()
        if page:
            self._shown[page.id] = page
            if len(self._shown) > PAGES_KEPT:
                self._shown.popitem(last=False)
        return page

    def shown(self, page_id: str) -> Page:
        if page_id not in self._shown:
            raise StalePageError("This page is out of date. Nothing was saved.")
        return self._shown[page_id]


async def _desk(request: HTTPConnection, reviewer: Reviewer) -> Desk:
    return request.app.state.desks[reviewer]


CurrentDesk = Annotated[Desk, Depends(_desk)]
"""A route's parameter: the desk of the reviewer whose link the request came by."""
