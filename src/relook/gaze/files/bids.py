"""Eye-tracking BIDS: a table with no header, which JSON files beside and above it describe."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from relook.core.errors import RelookError
from relook.gaze.files.layout import BY_RATE, MICROSECONDS, MS, NANOSECONDS, SECONDS, Layout, Point
from relook.gaze.files.recording import Recording, Size, needed_screen
from relook.gaze.files.tabular import read_tabular
from relook.loading.tables import read_table
from relook.loading.text import read_json

_TIME_UNITS = {"s": SECONDS, "ms": MS, "us": MICROSECONDS, "µs": MICROSECONDS, "ns": NANOSECONDS}


def _stem(path: Path) -> str:
    return path.name.removesuffix(".gz").removesuffix(".tsv").removesuffix(".json")


def is_bids(path: Path) -> bool:
    sidecar = path.with_name(_stem(path) + ".json")
    if _stem(path).endswith("_physio"):
        return True
    return sidecar.is_file() and sidecar.stat().st_size < 2**20 and b'"x_coordinate"' in sidecar.read_bytes()


def _described(path: Path, suffix: str) -> dict[str, Any]:
    """What the JSON files that apply to `path` say. By BIDS's inheritance, the nearest has the last word."""
    entities = set(_stem(path).split("_")[:-1])
    about: dict[str, Any] = {}
    for folder in reversed(path.absolute().parents[:4]):
        for file in sorted(folder.glob(f"*{suffix}.json"), key=lambda file: len(file.name)):
            if set(file.stem.split("_")[:-1]) <= entities and isinstance(found := read_json(file), dict):
                about |= found
    return about


def _part(about: dict[str, Any], key: str) -> dict[str, Any]:
    return about[key] if isinstance(about.get(key), dict) else {}


def read_bids(path: Path, screen: Size | None) -> Recording:
    if path.suffix == ".json":
        path = path.with_name(_stem(path) + ".tsv.gz")
    about = _described(path, _stem(path).rpartition("_")[2])
    names = about.get("Columns")
    if not isinstance(names, list) or not all(
        n in names for n in ("timestamp", "x_coordinate", "y_coordinate")
    ):
        raise RelookError(
            f'{path}: BIDS needs {_stem(path)}.json beside it, with "Columns" that hold timestamp, '
            "x_coordinate and y_coordinate."
        )
    system = about.get("SampleCoordinateSystem", "gaze-on-screen")
    unit = str(_part(about, "x_coordinate").get("Units", "pixel"))
    if system != "gaze-on-screen" or not unit.lower().startswith(("pixel", "px")):
        raise RelookError(f'{path}: its positions are "{system}" in "{unit}", not a screen\'s pixels.')

    display = _part(_described(path, "events") | about, "StimulusPresentation")
    match display.get("ScreenResolution"):
        case [int(width), int(height)] if screen is None:
            screen = (width, height)
    layout = Layout(
        "BIDS",
        time={"timestamp": _TIME_UNITS.get(str(_part(about, "timestamp").get("Units")), BY_RATE)},
        points=((Point("x_coordinate", "y_coordinate"),),),
        pupils=(("pupil_size", None),),
    )
    recording = read_tabular(read_table(path, header=list(map(str, names)), ragged=True), screen, layout)
    subject = next((part[4:] for part in _stem(path).split("_") if part.startswith("sub-")), "")
    trials = [replace(trial, observer=subject) for trial in recording.trials]
    origin = display.get("ScreenOrigin", ["top", "left"])
    if origin == ["bottom", "left"]:
        height = needed_screen(path, screen, "its positions count from the bottom")[1]
        trials = [replace(t, samples=replace(t.samples, y=height - t.samples.y)) for t in trials]
    elif origin != ["top", "left"]:
        raise RelookError(f"{path}: its positions count from {origin}, not from a left corner of the screen.")
    return replace(recording, trials=trials)
