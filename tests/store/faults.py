"""One round of each fault. Each fails an assertion if anything is lost, and says how the round went."""

import shutil
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from random import Random

import httpx

from relook.store.schema import FORMAT_VERSION
from tests.store.reviewer import Reviewer
from tests.store.sites import Site
from tests.web.driving import cards_of, view_of

STALE = 409


def kill_the_server(site: Site) -> str:
    """While it starts, or after some saves at a random moment of the next requests."""
    random, reviewer = site.random, site.reviewer
    if random.random() < 0.1:
        with site.start_server():
            time.sleep(random.uniform(0, 0.15))
        site.check()
        return "while starting"
    with site.serving() as (server, http):
        view_of(http)
        start = time.perf_counter()
        for _ in range(saves := random.randint(1, 4)):
            reviewer.act(http)
        timer = threading.Timer(random.uniform(0, 1.5 * (time.perf_counter() - start) / saves), server.kill)
        downloading = random.random() < 0.2
        with suppress(httpx.TransportError):
            if downloading:
                timer.start()
            else:
                reviewer.act(http, before_sending=timer.start)
            while True:
                http.get("api/download").raise_for_status() if downloading else reviewer.act(http)
        timer.join()
    moment = (
        "during a save" if reviewer.unanswered else "during a download" if downloading else "between saves"
    )
    mid_commit = site.log.with_name(f"{site.log.name}-journal").exists()
    site.check()
    return "inside a transaction" if mid_commit else moment


def kill_an_export(site: Site) -> str:
    """From 0.1 to 100 ms after it first writes. What it leaves is whole, and a second try completes it."""
    in_place = site.random.random() < 0.5
    target = site.folder / "out" / ("tree" if site.class_folders else "tags.csv")
    shutil.rmtree(target.parent, ignore_errors=True)
    target.parent.mkdir()
    where, watched = (["--in-place"], site.source) if in_place else (["--to", target], target.parent)
    before = set(watched.iterdir())
    with site.run("export", *where) as export:
        while export.running and set(watched.iterdir()) == before:
            time.sleep(0.0001)
        time.sleep(10 ** site.random.uniform(-4, -1))
        export.kill()
        status, said = export.finish()
    assert status <= 0, said
    site.check()
    if in_place or not target.exists():
        _succeed(site.run("export", *where))
    if in_place:
        # Excluded items have left the source, so no undo can bring them back.
        del site.reviewer.accounts[:-1]
        site.check()
        target = site.source if site.class_folders else site.source / "tags.csv"
    site.check_export(target)
    return "cut short" if status else "had finished"


def fill_the_disk(site: Site) -> str:
    """Saves and exports are refused in one line, and go through once there is room again."""
    reviewer = site.reviewer
    with site.serving() as (server, http):
        reviewer.act(http)
        server.set_room(site.random.choice([0, site.log.stat().st_size + site.random.randrange(8192)]))
        while True:
            request = reviewer.submit(view_of(http))
            try:
                reviewer.send(http, *request)
            except httpx.HTTPStatusError as refusal:
                assert "free space" in refusal.response.json()["error"]
                break
        assert http.get(f"images/{cards_of(view_of(http))[0]['id']}").is_success
        assert site.account() == reviewer.accounts[-1]
        server.set_room()
        reviewer.send(http, *request)
    before = _contents(site.source)
    for where in (["--in-place"], ["--to", site.source / "clean.csv"]):
        _be_refused(site.run("export", *where, room_bytes=site.random.randrange(500)), "too large")
    assert _contents(site.source) == before
    site.check()
    return "refused, then saved"


def damage_the_cache(site: Site) -> str:
    """The same page comes back, with the same pictures."""

    def first_page():
        with site.serving() as (_, http):
            while http.get("api/indexing").json()["running"]:
                time.sleep(0.02)
            cards = cards_of(view_of(http))
            return [(card["item"], http.get(f"images/{card['id']}").content) for card in cards]

    with site.serving() as (_, http):
        site.reviewer.act(http)
    before = first_page()
    damage = site.random.choice(sorted(DAMAGES))
    for file, content in _contents(site.cache).items():
        file.unlink()
        if (damaged := DAMAGES[damage](content, site.random)) is not None:
            file.write_bytes(damaged)
    assert first_page() == before
    site.check()
    return damage


def _flipped(content: bytes, random: Random) -> bytes:
    damaged = bytearray(content)
    for place in random.sample(range(len(content)), len(content) // 500):
        damaged[place] ^= 1 << random.randrange(8)
    return bytes(damaged)


DAMAGES = {
    "deleted": lambda content, random: None,
    "cut short": lambda content, random: content[: random.randint(0, len(content))],
    "end zeroed": lambda content, random: content[: random.randint(0, len(content))].ljust(
        len(content), b"\0"
    ),
    "bits flipped": _flipped,
    "overwritten": lambda content, random: random.randbytes(len(content)),
}


def share_the_project(site: Site) -> str:
    """Two servers draw the same cards and race to save them, while a third process exports."""
    start = site.reviewer.accounts[-1]
    together = threading.Barrier(2, timeout=120)

    def work(seed):
        reviewer, refused = Reviewer(start, Random(seed)), 0
        with site.serving() as (_, http):
            for _ in range(4):
                together.wait()
                request = reviewer.submit(view_of(http))
                together.wait()
                try:
                    reviewer.send(http, *request)
                except httpx.HTTPStatusError as refusal:
                    assert refusal.response.status_code == STALE
                    refused += 1
        return reviewer, refused

    with ThreadPoolExecutor(2) as pool:
        shifts = pool.map(work, [site.random.random(), site.random.random()])
        _succeed(site.run("export", "--to", site.folder / "meanwhile.csv"))
        reviewers, refusals = zip(*shifts, strict=True)
    account = {}
    for name, item in start.items():
        answers = [own for reviewer in reviewers if (own := reviewer.accounts[-1].get(name)) != item]
        assert len(answers) < 2, f"Both servers acknowledged an answer on {name}."
        if answers != [None]:
            account[name] = answers[0] if answers else item
    site.reviewer.accounts = [account]
    site.reviewer.acknowledged += sum(reviewer.acknowledged for reviewer in reviewers)
    site.check()
    return "a stale page refused" if any(refusals) else "no clash"


def meet_a_newer_version(site: Site) -> str:
    """Each command refuses the project, and so does a server that was running when it was upgraded."""

    def set_version(version):
        with closing(sqlite3.connect(site.log)) as log:
            log.execute(f"PRAGMA user_version = {version}")

    with site.serving() as (_, http):
        site.reviewer.act(http)
        path, body, _ = site.reviewer.submit(view_of(http))
        set_version(FORMAT_VERSION + site.random.randint(1, 9))
        before = _contents(site.source)
        assert "newer Relook" in http.post(path, json=body).json()["error"]
    commands = ["review --no-browser", "index", "suspects", "status", "export --in-place", "tag"]
    for command in [*commands, "rename --from cat --to lynx"]:
        _be_refused(site.run(*command.split()), "newer Relook")
    assert _contents(site.source) == before
    set_version(FORMAT_VERSION)
    site.check()
    return "refused untouched"


def _contents(folder):
    return {file: file.read_bytes() for file in sorted(folder.rglob("*")) if file.is_file()}


def _succeed(process):
    with process:
        status, said = process.finish()
    assert status == 0, said


def _be_refused(process, cause):
    with process:
        status, said = process.finish()
    assert (status, said.count("\n"), cause in said) == (1, 1, True), said
