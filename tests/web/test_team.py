"""Several named reviewers on one server."""

import shutil
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from select import select

import httpx
import pytest
from playwright.sync_api import expect

from relook.review import leases
from relook.web.review_app import review_app
from tests.web.driving import Visitor, card, cards_of, open_review, save

NAMES = [f"reviewer {number}" for number in range(8)]


@pytest.fixture
def team(project, served):
    server = served(review_app(project, reviewers=NAMES, page_size=4), reviewers=NAMES)
    return [Visitor(server, name) for name in NAMES]


def files_of(view):
    return [card["file"] for card in cards_of(view)]


def fix(visitor, view, truth):
    changes = {card["id"]: [truth[card["file"]]] for card in cards_of(view)}
    return visitor.post("api/submit", page=view["page"]["id"], changes=changes)


def test_eight_reviewers_at_once_never_share_a_card_and_fix_everything(team, project, photos):
    def work(visitor):
        seen, view = [], visitor.get("api/page")
        while view["page"]:
            seen += files_of(view)
            view = fix(visitor, view, photos.truth)
        return seen

    with ThreadPoolExecutor(8) as pool:
        seen = dict(zip(NAMES, pool.map(work, team), strict=True))
    assert sorted(file for files in seen.values() for file in files) == sorted(photos.truth)
    assert project.tags() == {file: [tag] for file, tag in photos.truth.items()}
    assert all(entry.file in seen[entry.reviewer] for entry in project.history())


def test_undo_takes_back_only_ones_own_page(team, project, photos):
    first, second, idle, *_ = team
    views = [first.get("api/page"), second.get("api/page")]
    fix(first, views[0], photos.truth)
    fix(second, views[1], photos.truth)
    assert idle.post("api/undo")["undone"] is None
    assert files_of(first.post("api/undo")) == files_of(views[0])
    assert {entry.file for entry in project.history()} == set(files_of(views[1]))


def test_an_abandoned_page_returns_to_the_queue_and_cannot_then_overwrite(team, project, photos, monkeypatch):
    away, present, *_ = team
    abandoned = away.get("api/page")
    monkeypatch.setattr(leases, "ABANDONED_AFTER_S", 0)
    taken_over = present.get("api/page")
    assert files_of(taken_over) == files_of(abandoned)
    fix(present, taken_over, photos.truth)
    assert away.request("api/submit", json={"page": abandoned["page"]["id"]}).status_code == 409
    assert {entry.reviewer for entry in project.history()} == {NAMES[1]}


def test_nobody_can_send_anothers_page(team, project):
    page = team[0].get("api/page")["page"]
    assert team[1].request("api/submit", json={"page": page["id"]}).status_code == 409
    assert project.history() == []


def test_the_command_prints_a_link_for_each_reviewer(photos, command):
    started = command(
        "review", photos.tags_file, "--features", photos.features, "--reviewer", "day", "--reviewer", "night"
    )
    links = dict(line.strip().split("\t") for line in (started.url, started.process.stdout.readline()))
    assert list(links) == ["day", "night"]
    for name, link in links.items():
        assert httpx.get(link.replace("/?", "/api/project?"), trust_env=False).json()["reviewer"] == name


@contextmanager
def tls_proxy(listener, port, folder):
    """Ends TLS on `listener`, and passes the bytes on to that port of loopback."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=relook.localhost"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    def relay(connection):
        with (
            suppress(OSError),
            context.wrap_socket(connection, server_side=True) as outer,
            socket.create_connection(("127.0.0.1", port)) as inner,
        ):
            while data := (source := select([outer, inner], [], [])[0][0]).recv(65536):
                (inner if source is outer else outer).sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=relay, args=(listener.accept()[0],), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    with listener:
        yield


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_a_review_works_behind_tls_under_its_public_name(project, photos, served, new_page, tmp_path):
    listener = socket.create_server(("127.0.0.1", 0))
    # Chromium takes any name under .localhost for loopback.
    public = f"https://relook.localhost:{listener.getsockname()[1]}"
    server = served(review_app(project, reviewers=NAMES), reviewers=NAMES, public_url=public)
    assert server.url.startswith(f"{public}/?token=")
    with tls_proxy(listener, server.port, tmp_path):
        page = new_page(ignore_https_errors=True)
        open_review(page, server.at("", NAMES[2]))
        expect(page.locator("#collection")).to_contain_text(NAMES[2])
        card(page, photos.wrong[0]).locator(".suggestion").click()
        save(page)
    assert [(entry.file, entry.reviewer) for entry in project.changes()] == [(photos.wrong[0], NAMES[2])]
