"""Gazepoint Control, by the Open Gaze protocol: lines of XML over TCP."""

import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from relook.core.errors import RelookError
from relook.gaze.gazepoint import ENABLE, parse_records
from relook.gaze.live.sources.protocol import POLL_S, Batch

PORT = 4242
_SILENCE_S = 5.0
"""A pulled cable closes nothing, so a link this quiet is made anew."""
_LONGEST_MESSAGE = 2**16


class Gazepoint:
    label = "Gazepoint"

    def __init__(self, address: str = ""):
        """`address` is HOST, HOST:PORT or PORT. The default is this machine."""
        try:
            parts = urlsplit(f"//:{address}" if address.isdigit() else f"//{address}")
            self.address = parts.hostname or "127.0.0.1", parts.port or PORT
            self.address[0].encode("idna")
            if parts.path:
                raise ValueError(parts.path)
        except ValueError:
            raise RelookError(f'--gaze: "{address}" is not an address such as 127.0.0.1:{PORT}.') from None

    def batches(self) -> Iterator[Batch]:
        with self._connect() as link:
            settings = (f'<SET ID="{name}" STATE="1" />\r\n' for name in (*ENABLE, "ENABLE_SEND_DATA"))
            link.sendall("".join(settings).encode())
            unfinished, heard_s = "", time.monotonic()
            while time.monotonic() - heard_s < _SILENCE_S:
                with suppress(TimeoutError):
                    received = link.recv(2**18)
                    if not received:
                        raise RelookError("Gazepoint Control closed the connection.")
                    unfinished, heard_s = unfinished + received.decode("latin-1"), time.monotonic()
                whole, end, unfinished = unfinished.rpartition(">")
                if len(unfinished) > _LONGEST_MESSAGE:
                    raise RelookError(f"Port {self.address[1]} does not speak Open Gaze. Check --gaze.")
                yield Batch(parse_records(whole + end), "fractions")
                time.sleep(POLL_S)
        raise RelookError("Gazepoint Control is sending nothing.")

    def _connect(self) -> socket.socket:
        try:
            return socket.create_connection(self.address, timeout=1.0)
        except OSError as error:
            host, port = self.address
            raise RelookError(f"Nothing answers at {host}:{port}. Is Gazepoint Control running?") from error
