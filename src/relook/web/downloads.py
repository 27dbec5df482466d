"""The corrected tags and the report, as files for the browser to save."""

import json
import shutil
import tempfile
from pathlib import Path

from fastapi import APIRouter, Response

from relook import formats
from relook.web.desk import CurrentDesk
from relook.web.report import render_report

router = APIRouter(prefix="/api")


@router.get("/download")
def corrected_tags(desk: CurrentDesk) -> Response:
    collection = desk.project.collection
    # An export of class folders would be a copy of every image.
    format = "plain" if collection.format == "folders" else None
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch, "tags.csv" if format else formats.export_name(collection))
        lost = desk.project.export(target, format)
        if target.is_dir():
            target = Path(shutil.make_archive(str(target), "zip", target))
        return _attachment(target.read_bytes(), target.name, lost)


@router.get("/report")
def report(desk: CurrentDesk) -> Response:
    return _attachment(render_report(desk.project), "report.html", [])


def _attachment(content: bytes, name: str, lost: list[str]) -> Response:
    # As JSON, a user's file name cannot end the header or start another.
    about = json.dumps({"name": name, "lost": [line[:300] for line in lost[:5]]})
    headers = {"content-disposition": "attachment", "relook-download": about}
    return Response(content, media_type="application/octet-stream", headers=headers)
