"""A stand-in for Gazepoint Control on loopback, and patience for things that happen on other threads."""

import socket
import threading
import time
from contextlib import suppress


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result


def record(time_s, x, y, valid=True):
    return f'<REC TIME="{time_s:.5f}" BPOGX="{x:.5f}" BPOGY="{y:.5f}" BPOGV="{valid:d}" />\r\n'.encode()


def steadily(position, rate_hz=60):
    """A script that sends `position(seconds)`, in fractions of the screen or None, as time passes."""

    def script():
        start_s, sent = time.perf_counter(), 0
        while True:
            due = int((time.perf_counter() - start_s) * rate_hz)
            places = [(number / rate_hz, position(number / rate_hz)) for number in range(sent, due)]
            yield b"".join(record(at_s, *(place or (0, 0)), bool(place)) for at_s, place in places)
            sent = due
            time.sleep(0.005)

    return script


class OpenGazeServer:
    """Sends each client the chunks of `script()`, once it has asked for data as the protocol requires."""

    def __init__(self, script):
        self.script = script
        self.requests = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(0.1)
        self._client, self._closed = None, False
        self.source = f"gazepoint:127.0.0.1:{self._listener.getsockname()[1]}"
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._closed = True
        self.drop()
        self._thread.join()
        self._listener.close()

    def drop(self):
        with suppress(OSError, AttributeError):
            self._client.shutdown(socket.SHUT_RDWR)

    def _serve(self):
        while not self._closed:
            with suppress(OSError), self._listener.accept()[0] as client:
                self._client = client
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._talk(client)

    def _talk(self, client):
        with client.makefile("rb") as lines:
            for line in lines:
                self.requests.append(line)
                client.sendall(line.replace(b"<SET", b"<ACK"))
                if line == b'<SET ID="ENABLE_SEND_DATA" STATE="1" />\r\n':
                    for chunk in self.script():
                        client.sendall(chunk)
                        if self._closed:
                            return
