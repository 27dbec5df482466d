"""One self-contained HTML page on a review: what changed, what is confused with what, and what is left."""

import base64
from datetime import UTC, datetime
from pathlib import Path

import jinja2

from relook.core.errors import RelookError, UnreadableImageError
from relook.images.thumbnails import thumbnail
from relook.loading.files import replacing
from relook.review.project import Project

HERE = Path(__file__).parent
PICTURED_CHANGES = 120
PICTURED_SUSPECTS = 24
PICTURE_SIDE = 192
ROWS = 2000
"""Longer lists are cut, and say so."""


def write_report(project: Project, path: Path) -> None:
    """The page has no script and loads nothing. It holds small copies of the changed images."""
    # A slip such as `--report tags.csv` must not replace that file.
    if path.suffix.lower() not in (".html", ".htm"):
        raise RelookError(f"The report is a web page, so its name must end in .html. {path} was not written.")
    content = render_report(project)
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def render_report(project: Project) -> bytes:
    status = project.status()
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["number"] = lambda value: f"{round(value):,}"
    page = templates.get_template("report.html").render(
        name=project.collection.root.resolve().name,
        date=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        status=status,
        changes=project.changes(),
        suspects=project.suspects(PICTURED_SUSPECTS) if status.errors_left else [],
        picture=lambda index: _picture(project, index),
        pictured=PICTURED_CHANGES,
        rows=ROWS,
    )
    return page.encode(errors="replace")


def _picture(project: Project, index: int) -> str | None:
    try:
        jpeg = thumbnail(project.collection.path(index), project.collection.box(index), PICTURE_SIDE)
    except UnreadableImageError:
        return None
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
