"""The inputs of `benchmarks.wide`. Files go in the working folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice, product
from pathlib import Path

from benchmarks import indexing_sets as sets
from benchmarks.common import DATA
from benchmarks.indexing import command_seconds
from benchmarks.ranking_sets import read_tags
from relook.loading.spreadsheet import write_csv

SAMPLES_A_MINUTE = 30_000
SPOKEN = "backward bed bird cat dog down eight five follow forward".split()  # noqa: SIM905


@contextmanager
def tagged(large: bool) -> Iterator[tuple[Path, Path]]:
    """A tag file whose features are all in the cache, and its right tags."""
    tags = sets.indexed_icons(100_000) if large else sets.many_dogs(60)
    with sets.using_cache(tags.parent / ".cache"):
        command_seconds("index", tags, "--project", "indexed")
        yield tags, tags.with_name("truth.csv")


def first_tag(tags: Path) -> str:
    return next(iter(read_tags(tags).values()))[0]


def partly_tagged(tags: Path) -> Path:
    """The same images, a seventh of them without their tags."""
    rows = enumerate(read_tags(tags).items())
    sets.write_tags(path := Path("partly.csv"), {file: each if row % 7 else [] for row, (file, each) in rows})
    return path


def recording(minutes: int) -> Path:
    """Lund 2013's samples at 500 Hz, repeated."""
    lines = (DATA / "gaze" / "events" / "lund2013_images.csv").read_text().splitlines()[1:]
    places = islice(cycle(line.split(",")[3:5] for line in lines), minutes * SAMPLES_A_MINUTE)
    write_csv(path := Path("gaze.csv"), ["t_ms", "x", "y"], ((2 * n, *xy) for n, xy in enumerate(places)))
    return path


def words(large: bool) -> Path:
    """A vocabulary of ten spoken words, or of a thousand tags made of them."""
    tags = map(" ".join, product(SPOKEN, repeat=3)) if large else []
    (path := Path("words.txt")).write_text("\n".join([*SPOKEN, *tags][:1000]))
    return path


def viewed(count: int) -> tuple[Path, Path]:
    """The fixations on OSIE's last images, and a folder of just those."""
    images = sorted((DATA / "osie" / "images").iterdir())[-count:]
    (folder := Path("images")).mkdir()
    for image in images:
        (folder / image.name).write_bytes(image.read_bytes())
    header, *lines = (DATA / "osie" / "fixations.csv").read_text().splitlines()
    names = tuple(f"{image.name}," for image in images)
    (path := Path("fixations.csv")).write_text(
        "\n".join([header, *(x for x in lines if x.startswith(names))])
    )
    return path, folder
