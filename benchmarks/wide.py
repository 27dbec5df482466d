"""Every command and every call on a project, on a small and a large input.

    python -m benchmarks.wide [review] [api] [gaze] [speech] [saliency] [training] [study]

A command is timed once, as a whole process. A collection is indexed beforehand.
"""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from itertools import islice
from tempfile import TemporaryDirectory

import relook
from benchmarks import wide_inputs as inputs
from benchmarks.common import DATA, print_table, timed
from benchmarks.indexing import command_seconds, served_page
from benchmarks.page_servers import serving

Timings = Iterator[tuple[str, float]]


def command(name: str, *arguments: object) -> tuple[str, float]:
    """`name` is the command's own words and the options that tell it apart."""
    return f"`relook {name}`", command_seconds(*name.split(), *arguments)


def until_served(name: str, *arguments: object) -> tuple[str, float]:
    def start() -> None:
        with serving(*name.split(), *arguments):
            pass

    return f"`relook {name}`, to its address", timed(start)[1]


def review(large: bool) -> Timings:
    with inputs.tagged(large) as (tags, truth):
        source = tags, "--project", "project"
        yield until_served("demo")
        yield "`relook review`, to its first page", served_page(tags)[1]
        yield command("index", *source)
        yield command("suspects", *source)
        yield command("status", *source)
        yield command("status --report", "report.html", *source)
        yield command("rename", *source, "--from", inputs.first_tag(tags), "--to", "another")
        yield command("export", *source, "--to", "clean.csv")
        yield command("export --changes", *source, "--to", "changes.csv")
        yield command("tag", inputs.partly_tagged(tags), "--images", tags.parent, "--project", "untagged")
        yield command("simulate", *source, "--truth", truth)


def api(large: bool) -> Timings:
    with inputs.tagged(large) as (tags, _):
        project, seconds = timed(lambda: relook.open(tags, "project"))
        yield "`relook.open`", seconds
        yield "`index`", timed(project.index)[1]
        looking = project.review()
        page, seconds = timed(looking.next_page)
        yield "`next_page`, the first", seconds
        card = page.cards[0]
        calls: dict[str, Callable[[], object]] = {
            "submit": lambda: looking.submit(page, {card.item: []}),
            "next_page": looking.next_page,
            "undo": looking.undo,
            "suspects": lambda: project.suspects(1000),
            "errors_left": project.errors_left,
            "status": project.status,
            "examples": lambda: project.examples(card.tag, 4),
            "revise": lambda: project.revise(card.item, [card.tag, "new"]),
            "tags": project.tags,
            "history": project.history,
            "changes": project.changes,
            "rename_tags": lambda: project.rename_tags({card.tag: "another"}),
            "export": lambda: project.export("clean.csv"),
            "close": project.close,
        }
        yield from ((f"`{name}`", timed(call)[1]) for name, call in calls.items())


def gaze(large: bool) -> Timings:
    recording = inputs.recording(minutes=60 if large else 1)
    looks = DATA / "gaze" / "relevance" / ("collage84" if large else "webcam6")
    viewings = looks / "fixations.csv", "--items", looks / "items.csv"
    yield command("gaze samples", recording)
    yield command("gaze fixations", recording)
    yield command("gaze relevance", *viewings)
    yield command("gaze train", *viewings, "--out", "model")


def speech(large: bool) -> Timings:
    clips = sorted((DATA / "speech" / "words").glob("*.flac"))
    yield command("hear", *islice(clips[::10], 50 if large else 1), "--vocabulary", inputs.words(large))


def saliency(large: bool) -> Timings:
    fixations, folder = inputs.viewed(100 if large else 12)
    images = "--images", folder
    yield command("saliency drift", fixations, *images)
    yield command("saliency select", *images, "-n", 10)
    yield command("saliency calibrate", fixations, *images, "--observer", "o00", "--out", "person")
    yield command("saliency predict", *folder.iterdir(), "--person", "person", "--out", "maps")
    yield until_served("saliency record", *images, "--out", "recorded.csv", "--gaze", "pointer")
    yield until_served("saliency view")


def training(large: bool) -> Timings:
    fixations, folder = inputs.viewed(45 if large else 15)
    given = fixations, "--images", folder
    yield command("saliency train --epochs 1", *given, "--out", "cohort")
    yield command("saliency evaluate --epochs 1 --method likelihood", *given, "--folds", 1, "--shots", 5)


def study(large: bool) -> Timings:
    truth = DATA / "dogs" / "truth.csv"
    command_seconds("index", truth, "--project", "project")
    yield command("study new", truth, "--project", "project", "--out", "study", "--ranker", "default")
    shutil.copytree("study", "real")  # A study takes real participants or simulated ones, never both.
    yield until_served("study run", "real", "--participant", "first", "--gaze", "pointer")
    yield command("study simulate", "study", "--participants", 18 if large else 2)
    yield command("study report", "study")


PARTS = {
    review: ("60 photos", "100,000 images"),
    api: ("60 photos", "100,000 images"),
    gaze: ("a minute; webcam6", "an hour; collage84"),
    speech: ("1 clip, 10 tags", "50 clips, 1,000 tags"),
    saliency: ("12 images", "100 images"),
    training: ("15 images", "45 images"),
    study: ("2 participants", "18 participants"),
}


def run(part: Callable[[bool], Timings], large: bool) -> dict[str, float]:
    with TemporaryDirectory() as scratch, chdir(scratch):
        return dict(part(large))


if __name__ == "__main__":
    for part, sizes in PARTS.items():
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            small, large = run(part, False), run(part, True)
            rows = [[name, f"{seconds:.2f}", f"{large[name]:.2f}"] for name, seconds in small.items()]
            print_table([f"{part.__name__}, s", *sizes], rows)
