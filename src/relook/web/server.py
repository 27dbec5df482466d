"""Serving an app behind the guards, with a fresh link for each reviewer."""

import errno
import secrets
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI

from relook.core.errors import RelookError
from relook.web.guards import MAX_REQUEST_BYTES, Guards

LOOPBACK = "127.0.0.1"
USUAL_PORT = 7350
EVERY_ADDRESS = ("0.0.0.0", "::")
SWITCH_INTERVAL_S = 0.0005


class Server:
    """An app being served on a thread of its own. `running` makes one."""

    def __init__(
        self,
        app: FastAPI,
        listener: socket.socket,
        host: str,
        reviewers: Sequence[str],
        public_url: str | None,
    ) -> None:
        name = socket.gethostname() if host in EVERY_ADDRESS else host
        self.port: int = listener.getsockname()[1]
        self.tokens = {reviewer: secrets.token_urlsafe(18) for reviewer in reviewers or [""]}
        local_url = f"http://[{name}]:{self.port}" if ":" in name else f"http://{name}:{self.port}"
        self._root = (public_url or local_url).rstrip("/")
        config = uvicorn.Config(
            Guards(app, self.tokens, [name], public_url),
            log_level="error",
            access_log=False,  # It would hold the tokens.
            proxy_headers=False,
            server_header=False,
            ws_max_size=MAX_REQUEST_BYTES,
            timeout_keep_alive=120,
            timeout_graceful_shutdown=2,
        )
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._uvicorn.run, args=([listener],), daemon=True)
        app.state.stop = self.stop

    @property
    def url(self) -> str:
        """The page's full address, for the first reviewer."""
        return self.at("")

    def at(self, path: str, reviewer: str | None = None) -> str:
        """The full address of a path, with a reviewer's token."""
        token = next(iter(self.tokens.values())) if reviewer is None else self.tokens[reviewer]
        return f"{self._root}/{path}{'&' if '?' in path else '?'}token={token}"

    def start(self) -> None:
        self._thread.start()
        while not self._uvicorn.started:
            if not self._thread.is_alive():
                raise RelookError("The server could not start, for the reason above.")
            time.sleep(0.005)

    def stop(self) -> None:
        self._uvicorn.should_exit = True

    def wait(self) -> None:
        """Returns once the server has stopped."""
        # Sleeping, unlike joining, can be interrupted by Ctrl-C on every system.
        while self._thread.is_alive():
            time.sleep(0.05)


@contextmanager
def running(
    app: FastAPI,
    host: str = LOOPBACK,
    port: int | None = 0,
    *,
    reviewers: Sequence[str] = (),
    public_url: str | None = None,
) -> Iterator[Server]:
    """Serves `app` for the length of the block. Port 0 is any free one; None tries the usual one first."""
    if public_url:
        _check_public_url(public_url)
    with _listen(host, port) as listener:
        server = Server(app, listener, host, reviewers, public_url)
        server.start()
        try:
            yield server
        finally:
            server.stop()
            server.wait()


def serve(
    app: FastAPI,
    host: str = LOOPBACK,
    port: int | None = None,
    open_browser: bool = True,
    *,
    reviewers: Sequence[str] = (),
    public_url: str | None = None,
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """Prints the page's address, or each reviewer's, and serves until Ctrl-C or `app.state.stop()`.

    `meanwhile` is called once the page is up. If it raises, the server stops.
    """
    # A page turn gives up the interpreter often, and may wait this long each time behind indexing.
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    with running(app, host, port, reviewers=reviewers, public_url=public_url) as server:
        alone = len(server.tokens) == 1
        for name in server.tokens:
            print(server.url if alone else f"{name}\t{server.at('', name)}", flush=True)
        if open_browser and alone:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            meanwhile()
            server.wait()


def _check_public_url(url: str) -> None:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and not (parts.query or parts.fragment):
            return
    raise RelookError(f'--public-url "{url}" is not an address such as https://relook.example.org.')


def _listen(host: str, port: int | None) -> socket.socket:
    if port is None:
        with suppress(RelookError):
            return _listen(host, USUAL_PORT)
        return _listen(host, 0)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise RelookError(f"Port {port} is in use. Pass another with --port.") from error
        reason = str(getattr(error, "strerror", None) or error).partition(" (")[0].rstrip(".")
        raise RelookError(
            f"Cannot listen on {host}, port {port}: {reason}. Check --host and --port."
        ) from error
    # Connections inherit this. Without it, each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
