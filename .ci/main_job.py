"""Run by an installed Relook, away from the checkout: serve a review, fix a page, and export the fixes."""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import Request, urlopen

from relook.study.demo import write_digits

RELOOK = Path(sys.executable).with_name("relook")


def tags_in(path):
    with path.open(newline="") as file:
        return {row["file"]: row["tags"] for row in csv.DictReader(file)}


def ask(address, path, body=None):
    data = body and json.dumps(body).encode()

    with urlopen(
        Request(address.replace("?", f"{path}?"), data, {"Content-Type": "application/json"}), timeout=120
    ) as answer:
        return answer.read()


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    write_digits(folder, 200)
    source, truth = folder / "tags.csv", tags_in(folder / "truth.csv")
    options = ["--encoder", "pixels", "--text-encoder", "none"]
    subprocess.run([RELOOK, "index", source, *options], check=True)
    command = [RELOOK, "review", source, "--no-browser", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert b"<script" in ask(address, "")
            while not (page := json.loads(ask(address, "api/page"))["page"]):
                pass
            cards = [card for group in page["groups"] for card in group["cards"]]
            ask(
                address,
                "api/submit",
                {"page": page["id"], "changes": {c["id"]: [truth[c["file"]]] for c in cards}},
            )
        finally:
            server.terminate()
    subprocess.run([RELOOK, "export", source, "--to", folder / "clean.csv"], check=True)
    expected = tags_in(source) | {card["file"]: truth[card["file"]] for card in cards}
    assert tags_in(folder / "clean.csv") == expected != tags_in(source)
    print("The installed program reviewed and exported a page.")
