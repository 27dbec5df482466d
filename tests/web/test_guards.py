"""Each of the server's guards, tried against a server that the test starts on loopback."""

import csv
import io
import json
import socket

import httpx
import pytest
from fastapi import Request, WebSocket
from PIL import Image
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import relook
from relook.core.errors import RelookError
from relook.web.base import Reviewer, create_app
from relook.web.review_app import review_app
from relook.web.server import running
from tests.web.driving import Visitor, open_review, save
from tests.web.photos import write_tags

FOUR_MB = 4 * 2**20
OTHER_ORIGINS = ["http://other.invalid", "null", "http://127.0.0.1:1", "http://127.0.0.1.other.invalid"]


def echo_app():
    app = create_app("review/index.html")

    @app.post("/api/echo")
    async def echo(request: Request, reviewer: Reviewer):
        return {"bytes": len(await request.body()), "reviewer": reviewer}

    @app.websocket("/api/socket")
    async def talk(websocket: WebSocket, reviewer: Reviewer):
        await websocket.accept()
        async for _ in websocket.iter_bytes():
            await websocket.send_text(reviewer)

    return app


@pytest.fixture(scope="module")
def server():
    with running(echo_app(), reviewers=["first", "second"]) as started:
        yield started


@pytest.fixture(scope="module")
def http():
    with httpx.Client(trust_env=False, timeout=60) as client:
        yield client


def open_socket(url, **options):
    return connect(url.replace("http", "ws", 1), proxy=None, **options)


def test_it_listens_on_loopback_unless_told_otherwise(monkeypatch):
    listeners = []
    create_server = socket.create_server

    def record(*arguments, **options):
        listeners.append(create_server(*arguments, **options))
        return listeners[-1]

    monkeypatch.setattr(socket, "create_server", record)
    with running(echo_app()):
        assert [listener.getsockname()[0] for listener in listeners] == ["127.0.0.1"]


def test_a_busy_port_gets_one_line(server):
    with (
        pytest.raises(RelookError, match=rf"^Port {server.port} is in use\. Pass another with --port\.$"),
        running(echo_app(), port=server.port),
    ):
        pass


def test_every_route_of_the_review_needs_the_token(project, served, http):
    app = review_app(project)
    server = served(app)
    routes = [(method, path) for path, methods in app.openapi()["paths"].items() for method in methods]
    assert len(routes) > 10
    for method, path in [*routes, ("get", "/static/review/main.js")]:
        root, path = f"http://127.0.0.1:{server.port}", path.replace("{id}", "0")
        for url in (root + path, f"{root}{path}?token=", f"{root}{path}?token=é", f"{root}/{'x' * 24}{path}"):
            assert http.request(method, url).status_code == 403, url


def test_the_token_works_in_the_query_and_in_the_path_and_names_the_reviewer(server, http):
    by_path = f"http://127.0.0.1:{server.port}/{server.tokens['second']}/api/echo"
    assert http.post(server.at("api/echo", "first")).json()["reviewer"] == "first"
    assert http.post(by_path).json()["reviewer"] == "second"


def test_a_token_is_good_for_one_run_and_is_never_a_cookie(server, served, http):
    later = served(echo_app(), reviewers=["first"])
    assert len(later.tokens["first"]) >= 22  # 128 bits, in base 64.
    assert http.get(f"http://127.0.0.1:{later.port}/?token={server.tokens['first']}").status_code == 403
    assert "set-cookie" not in http.get(later.url).headers


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9000", 200),
        ("[::1]:9000", 200),
        ("other.invalid", 403),
        ("localhost.other.invalid:80", 403),
        ("127.0.0.1@other.invalid", 403),
        ("", 403),
    ],
)
def test_the_host_header_must_be_known(server, http, host, status):
    assert http.get(server.url, headers={"host": host}).status_code == status


@pytest.mark.parametrize("origin", OTHER_ORIGINS)
def test_another_origin_is_refused_and_gets_no_cors_headers(server, http, origin):
    headers = {"origin": origin, "access-control-request-method": "POST"}
    for method in ("GET", "POST", "OPTIONS"):
        response = http.request(method, server.at("api/echo"), headers=headers)
        assert response.status_code == 403
        assert not [name for name in response.headers if name.startswith("access-control")]


def test_our_own_origin_is_let_in(server, http):
    assert http.post(server.at("api/echo"), headers={"origin": f"http://127.0.0.1:{server.port}"}).is_success


def test_a_websocket_needs_the_token_and_our_origin(server):
    with open_socket(server.at("api/socket", "second")) as talking:
        talking.send(b"hello")
        assert talking.recv(60) == "second"
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(f"http://127.0.0.1:{server.port}/api/socket")
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(server.at("api/socket"), origin=OTHER_ORIGINS[0])


def test_a_request_may_hold_four_megabytes_and_no_more(server, http):
    url = server.at("api/echo")
    assert http.post(url, content=bytes(FOUR_MB)).json()["bytes"] == FOUR_MB
    assert http.post(url, content=bytes(FOUR_MB + 1)).status_code == 413
    assert http.post(url, content=iter([bytes(FOUR_MB), b"with no length given"])).status_code == 413


def test_a_websocket_message_over_four_megabytes_ends_the_connection(server):
    with open_socket(server.at("api/socket")) as talking, pytest.raises(ConnectionClosed):
        talking.send(bytes(FOUR_MB + 1))
        talking.recv(60)


def test_the_page_has_a_strict_content_security_policy(server, http):
    directives = [part.split() for part in http.get(server.url).headers["content-security-policy"].split(";")]
    policy = {name: sources for name, *sources in directives}
    assert policy["default-src"] == policy["frame-ancestors"] == ["'none'"]
    assert policy["script-src"] == policy["style-src"] == policy["connect-src"] == ["'self'"]


def test_images_are_asked_for_by_id_and_never_by_path(project, served):
    visitor = Visitor(served(review_app(project)))
    assert visitor.request("images/0").headers["content-type"] == "image/jpeg"
    for path in ("images/-1", "images/90", "images/0.png", "images/images%2F0.png", "static/..%2Fguards.py"):
        assert visitor.request(path).status_code in (404, 422), path


@pytest.mark.parametrize("path", ["images/0", "images/0/full"])
def test_an_image_is_re_encoded_without_what_else_its_file_holds(photos, project, served, path):
    exif = Image.Exif()
    exif[0x010E] = "private description"
    file = photos.tags_file.parent / "images/0.png"
    Image.new("RGB", (40, 30), "red").save(file, "JPEG", exif=exif, comment=b"private comment")
    file.write_bytes(file.read_bytes() + b"private trailer")
    sent = Visitor(served(review_app(project))).request(path).content
    assert Image.open(io.BytesIO(sent)).size == (40, 30)
    assert b"private" not in sent


def test_an_image_with_too_many_pixels_is_set_aside(photos, project, served):
    # A header alone, which claims 10 billion pixels.
    (photos.tags_file.parent / "images/0.png").write_bytes(b"P5 100000 100000 255\n")
    visitor = Visitor(served(review_app(project)))
    assert visitor.request("images/0").status_code == 404
    assert list(project.unreadable) == ["images/0.png"]


def test_a_tag_file_cannot_make_relook_fetch_a_url(photos, served):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/0.png"
        write_tags(
            photos.tags_file, {url if f == "images/0.png" else f: tag for f, tag in photos.given.items()}
        )
        with relook.open(photos.tags_file, features=photos.features) as project:
            Visitor(served(review_app(project))).request("images/0")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_tags_and_file_names_reach_the_page_as_text(photos, served, page):
    markup = "<img id=made src=x>"
    folder = photos.tags_file.parent
    (folder / "images").rename(folder / markup)
    write_tags(
        photos.tags_file, {f.replace("images", markup): markup + tag for f, tag in photos.given.items()}
    )
    with relook.open(photos.tags_file, features=photos.features) as project:
        open_review(page, served(review_app(project)).url)
        assert markup in page.locator(".group h2").first.inner_text()
        for key in ("ArrowRight", "Space", "1"):
            page.keyboard.press(key)
        save(page)
        page.keyboard.press("h")
        assert markup in page.locator("[data-item] small").first.inner_text()
        assert page.locator("#made").count() == 0


def test_a_download_cannot_run_as_a_formula_and_reads_back_the_same(photos, project, served):
    project.revise("images/0.png", ["=1+1"])
    project.revise("images/1.png", ["-1"])
    content = Visitor(served(review_app(project))).request("api/download").content
    cells = dict(csv.reader(io.StringIO(content.decode("utf-8-sig"))))
    assert not cells["images/0.png"].startswith("=")
    assert cells["images/1.png"] == "-1"
    copy = photos.tags_file.with_name("copy.csv")
    copy.write_bytes(content)
    with relook.open(copy, ":memory:", features=photos.features) as again:
        assert again.tags() == project.tags()


@pytest.mark.parametrize(
    "body",
    [b"{", b"[" * 100_000, b'{"page": 1}', json.dumps({"page": "x", "gaze": {"0": "y"}}).encode()],
    ids=len,
)
def test_a_malformed_request_is_refused_and_saves_nothing(project, served, body):
    visitor = Visitor(served(review_app(project)))
    response = visitor.request("api/submit", content=body, headers={"content-type": "application/json"})
    assert response.status_code in (400, 422)
    assert project.history() == []
