"""A stand-in for the model hub, on loopback."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def local_hub(models, home):
    """Serves `{name: {file: content}}`, and gives the environment that leads a process to it."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name, _, file = self.path[1:].partition("/resolve/main/")
            content = models.get(name, {}).get(file)
            self.send_response(404 if content is None else 200)
            if content is None:
                self.send_header("X-Error-Code", "EntryNotFound" if name in models else "RepoNotFound")
            content = content or b""
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            with suppress(ConnectionError):
                self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(home)}
        finally:
            hub.shutdown()
