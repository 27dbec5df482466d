"""Real commands in processes of their own, forked from one that has done the slow imports already."""

import multiprocessing
import os
import resource
import sys
from pathlib import Path

_forking = multiprocessing.get_context("forkserver")
_forking.set_forkserver_preload(
    [
        *(f"relook.{name}" for name in ("cli.app", "review.opening", "web.server", "web.voice")),
        *(f"uvicorn.protocols.{name}.auto" for name in ("http", "websockets")),
        "anyio._backends._asyncio",
        "rich.progress",
    ]
)
PATIENCE_S = 120


def _run(arguments, cache, output, errors, room_bytes):
    from relook.cli.app import main

    sys.stdout, sys.stderr = os.fdopen(output.fileno(), "w"), os.fdopen(errors.fileno(), "w")
    os.environ["RELOOK_CACHE"] = cache
    resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, resource.RLIM_INFINITY))
    sys.argv = ["relook", *arguments]
    main()


class Process:
    """`relook` with these arguments. It is killed at the end of a `with` block."""

    def __init__(self, *arguments, cache: Path, room_bytes: int = resource.RLIM_INFINITY):
        """No file that it writes can grow past `room_bytes`."""
        (self._output, output), (self._errors, errors) = _forking.Pipe(False), _forking.Pipe(False)
        words = [str(argument) for argument in arguments]
        self._process = _forking.Process(target=_run, args=(words, str(cache), output, errors, room_bytes))
        with output, errors:
            self._process.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self._output.close()
        self._errors.close()

    @property
    def running(self):
        return self._process.is_alive()

    def kill(self):
        """By SIGKILL, so that nothing of Relook runs afterwards."""
        self._process.kill()
        self._process.join()

    def set_room(self, room_bytes=resource.RLIM_INFINITY):
        resource.prlimit(self._process.pid, resource.RLIMIT_FSIZE, (room_bytes, resource.RLIM_INFINITY))

    def first_line(self):
        with open(self._output.fileno(), closefd=False) as output:
            return output.readline().strip()

    def finish(self):
        """Its exit status, and what it said on standard error."""
        with open(self._errors.fileno(), closefd=False) as errors:
            said = errors.read()
        self._process.join(PATIENCE_S)
        return self._process.exitcode, said
