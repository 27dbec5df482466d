"""What all of Relook's pages share: an app with static files, plain errors, and the reviewer's name."""

import json
import mimetypes
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import HTTPConnection

from relook.core.errors import RelookError, StalePageError

STATIC = Path(__file__).parent / "static"

# The Windows registry often calls scripts plain text, and browsers then refuse them as modules.
mimetypes.add_type("text/javascript", ".js")


class Json(JSONResponse):
    """JSON in ASCII, which can also carry file names that are not UTF-8."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()


async def _reviewer(request: HTTPConnection) -> str:
    return request.state.reviewer


Reviewer = Annotated[str, Depends(_reviewer)]
"""A route's parameter: the name on the request's link, which is empty for someone working alone."""


def create_app(page: str) -> FastAPI:
    """An app whose front page is that file of `static/`. `serve` puts the guards around it."""
    app = FastAPI(
        openapi_url=None,
        default_response_class=Json,
        redirect_slashes=False,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (RelookError, OSError, RequestValidationError):
        app.add_exception_handler(kind, _explain)

    @app.get("/")
    def front_page(request: Request) -> HTMLResponse:
        html = (STATIC / page).read_text(encoding="utf-8")
        return HTMLResponse(html.replace("<head>", f'<head><base href="{request.state.base}">', 1))

    return app


async def _explain(request: Request, error: Exception) -> Json:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return Json({"error": f"{'.'.join(map(str, first['loc']))}: {first['msg']}."}, 422)
    if isinstance(error, OSError):
        return Json({"error": f"{error.strerror or error}."}, 500)
    return Json({"error": str(error)}, 409 if isinstance(error, StalePageError) else 400)
