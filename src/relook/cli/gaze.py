"""`relook gaze`: trackers' files as CSV, and relevance from them."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relook.cli.console import say
from relook.core.errors import RelookError

if TYPE_CHECKING:
    from relook.gaze import Recording

app = typer.Typer(help="Read eye trackers' files, find fixations, and judge relevance.", no_args_is_help=True)

File = Annotated[Path, typer.Argument(metavar="FILE", help="A tracker's export, or a table of t_ms,x,y.")]
Screen = Annotated[str | None, typer.Option(metavar="WxH", help="The screen's size in pixels.")]
Looks = Annotated[
    Path, typer.Argument(metavar="FIXATIONS", help="A table of observer,trial,duration_ms, and x,y or item.")
]
Items = Annotated[Path, typer.Option(help="A table of observer,trial,item,left,top,width,height.")]
RawSamples = Annotated[Path | None, typer.Option(help="A table of observer,trial,t_ms,x,y, if there is one.")]


def parse_screen(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"\s*([1-9]\d{0,4})\s*[xX×,]\s*([1-9]\d{0,4})\s*", text)):
        raise RelookError(f'"{text}" is not a screen\'s size. Give it in pixels, such as 1920x1080.')
    return int(found[1]), int(found[2])


def _read(file: Path, screen: str | None) -> "Recording":
    from relook.gaze import read_recording

    recording = read_recording(file, parse_screen(screen))
    for note in recording.notes:
        say(f"{file}: {note}")
    if not recording.is_report and not any(trial.samples.valid.any() for trial in recording.trials):
        say(f"{file}: the eyes were lost in every sample.")
    return recording


@app.command()
def samples(file: File, screen: Screen = None) -> None:
    """Print trial,t_ms,x,y,pupil, in screen pixels from the top left. x and y are empty where lost."""
    from relook.gaze.output import write_rows

    recording = _read(file, screen)
    if recording.is_report:
        raise RelookError(f"{file} holds fixations and no samples. Read it with `relook gaze fixations`.")
    print("trial,t_ms,x,y,pupil")
    for trial in recording.trials:
        found = trial.samples
        write_rows(sys.stdout, [trial.name], (found.t_ms, found.x, found.y, found.pupil))


@app.command()
def fixations(
    file: File,
    screen: Screen = None,
    pixels_per_degree: Annotated[
        float | None, typer.Option(help="Screen pixels in a degree of view. [default: the file's, or 35]")
    ] = None,
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Map fixations into the images that the file names.")
    ] = None,
    shown: Annotated[
        str | None,
        typer.Option(help="How images lay on the screen: fit, centre, stretch or LEFT,TOP,WIDTH,HEIGHT."),
    ] = None,
    observer: Annotated[str | None, typer.Option(help="With --images, the observer's name.")] = None,
) -> None:
    """Print trial,start_ms,end_ms,x,y or, with --images, image,observer,x,y,duration_ms."""
    from relook.gaze.output import write_rows

    if pixels_per_degree is not None and not 0 < pixels_per_degree < 10_000:
        raise RelookError("--pixels-per-degree must be above 0. On a desktop screen it is about 35.")
    if images is not None:
        _print_in_images(file, images, screen, shown, pixels_per_degree, observer)
        return
    if shown or observer:
        raise RelookError("--shown and --observer go with --images, the folder of images that were shown.")
    recording = _read(file, screen)
    print("trial,start_ms,end_ms,x,y")
    for trial in recording.trials:
        found = recording.fixations(trial, pixels_per_degree)
        write_rows(sys.stdout, [trial.name], (found.start_ms, found.end_ms, found.x, found.y))


def _print_in_images(
    file: Path,
    folder: Path,
    screen: str | None,
    shown: str | None,
    degree: float | None,
    observer: str | None,
) -> None:
    from relook.formats import list_images
    from relook.gaze.stimuli import ImageFixation, image_fixations, sizes_among
    from relook.images.decode import upright_size
    from relook.loading.spreadsheet import write_csv

    if not folder.is_dir():
        raise RelookError(f"{folder} is not a folder. Pass the folder that holds the images as --images.")
    size_of = sizes_among({name: folder / name for name in list_images(folder)}, upright_size)

    def size_or_say(name: str) -> tuple[str, int, int] | None:
        if (found := size_of(name)) is None:
            absent.append(name)
        return found

    absent: list[str] = []
    rows = image_fixations(file, size_or_say, parse_screen(screen), shown, degree, observer)
    write_csv(
        sys.stdout, ImageFixation._fields, ((*row[:2], *(round(v, 2) for v in row[2:])) for row in rows)
    )
    if absent:
        say(f'Left out: gaze on {len(absent):,} not in {folder}, such as "{absent[0]}".')


@app.command()
def relevance(
    looks: Looks,
    items: Items,
    samples: RawSamples = None,
    model: Annotated[
        Path | None, typer.Option(help="From `relook gaze train`. [default: dwell time]")
    ] = None,
) -> None:
    """Print observer,trial,item,relevance, from 0 to 1. No label in the input is read."""
    from relook.gaze import RelevanceModel, read_viewings
    from relook.loading.spreadsheet import write_csv

    judge = RelevanceModel.load(model) if model else RelevanceModel()
    rows = (
        (viewing.observer, viewing.trial, item, f"{value:.9f}")
        for viewing in read_viewings(looks, items, samples)
        for item, value in zip(viewing.items, judge.predict(viewing.features()).tolist(), strict=True)
    )
    write_csv(sys.stdout, ("observer", "trial", "item", "relevance"), rows)


@app.command()
def train(
    looks: Looks,
    items: Items,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.")],
    samples: RawSamples = None,
) -> None:
    """Train the relevance regression on recordings whose items have a `relevant` column."""
    from relook.gaze import RelevanceModel, read_viewings

    viewings = read_viewings(looks, items, samples, labelled=True)
    RelevanceModel.train((v.features(), v.relevant) for v in viewings if v.relevant is not None).save(out)
    say(f"Trained on {len(viewings):,} trials, and saved as {out}.")
