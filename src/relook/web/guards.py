"""What every request must pass before any route sees it, over HTTP and WebSocket alike."""

import secrets
from collections.abc import Iterable, Mapping
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 4 * 2**20
LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
        "connect-src 'self'; base-uri 'self'; form-action 'none'; frame-ancestors 'none'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}
NO_TOKEN = "This link is incomplete, or Relook has been restarted. Open the address that it printed."


class Guards:
    """Lets through requests with a known Host, our own Origin if any, and a reviewer's token.

    The token comes as `?token=`, or as the path's first segment, which is how a page's relative URLs
    carry it. A cookie would not do: browsers send it to every other port of the same host.
    """

    def __init__(
        self, app: ASGIApp, tokens: Mapping[str, str], hosts: Iterable[str], public_url: str | None = None
    ) -> None:
        """`tokens` maps each reviewer's name to their token. `public_url` is a proxy's address."""
        self.app = RequestBodyLimitMiddleware(app, MAX_REQUEST_BYTES)
        self.tokens = tokens
        self.hosts = {*LOOPBACK_NAMES, *(host.lower() for host in hosts)}
        self.public_origin = None
        if public_url:
            public = urlsplit(public_url.lower())
            self.hosts.add(public.hostname or "")
            usual_port = ":443" if public.scheme == "https" else ":80"
            self.public_origin = f"{public.scheme}://{public.netloc.removesuffix(usual_port)}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = HTTPConnection(scope)
        problem = self._wrong_source(request) or self._admit(request)
        if problem is None:
            return await self.app(scope, receive, send_with_headers)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        return await _refusal(request, problem)(scope, receive, send_with_headers)

    def _wrong_source(self, request: HTTPConnection) -> str | None:
        host = request.headers.get("host", "").lower()
        # Any port will do, as through an SSH tunnel: DNS rebinding needs a foreign name.
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        reached_address = request.scope["server"][0]
        if name not in self.hosts and name != reached_address:
            return "Relook does not answer to this host name. Behind a proxy, start it with --public-url."
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", self.public_origin):
            return "Relook answers only its own page. Behind a proxy, start it with --public-url."
        return None

    def _admit(self, request: HTTPConnection) -> str | None:
        """Notes whose token the request carries, and takes it off the path."""
        _, _, path = request.scope["path"].partition("/")
        segment, slash, rest = path.partition("/")
        for reviewer, token in self.tokens.items():
            if slash and _same(segment, token):
                request.scope["path"] = f"/{rest}"
                request.state.base = "./"
            elif _same(request.query_params.get("token", ""), token):
                request.state.base = f"{token}/"
            else:
                continue
            request.state.reviewer = reviewer
            return None
        return NO_TOKEN


def _same(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), token.encode())


def _refusal(request: HTTPConnection, problem: str) -> Response:
    if "text/html" in request.headers.get("accept", ""):
        return PlainTextResponse(problem, 403)
    return JSONResponse({"error": problem}, 403)
