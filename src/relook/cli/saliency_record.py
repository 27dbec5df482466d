"""`relook saliency record`."""

import random
import shlex
from pathlib import Path
from typing import Annotated

import typer

from relook import saliency
from relook.cli.console import progress_bars, say
from relook.cli.gaze_options import SOURCES_HELP
from relook.cli.saliency_options import CohortOption, Device, EncoderOption, ImageFolder, PixelsPerDegree
from relook.cli.serving import Host, NoBrowser, Port
from relook.core.errors import RelookError

MOST_WEIGHED = 200
"""Of a larger folder, a random sample is weighed, so that the observer does not wait."""


def record(
    images: ImageFolder,
    out: Annotated[Path, typer.Option(metavar="FIXATIONS", help="The table to write, or to add to.")],
    gaze: Annotated[str, typer.Option(metavar="SOURCE", help=SOURCES_HELP)] = "pointer",
    observer: Annotated[str, typer.Option(metavar="ID", help="Who is looking.")] = "me",
    n: Annotated[int, typer.Option("-n", min=1, help="How many images, chosen as by `select`.")] = 10,
    listed: Annotated[
        Path | None, typer.Option("--list", metavar="FILE", help="The images to show instead, one a line.")
    ] = None,
    seconds: Annotated[float, typer.Option(min=0.5, max=120, help="How long each is shown.")] = 3.0,
    cohort: CohortOption = None,
    pixels_per_degree: PixelsPerDegree = None,
    encoder: EncoderOption = None,
    device: Device = "auto",
    port: Port = None,
    host: Host = "127.0.0.1",
    no_browser: NoBrowser = False,
) -> None:
    """Show images full screen in the browser, and save the fixations on them."""
    from relook.gaze.live import open_tracker
    from relook.web.saliency_record import Sitting, read_earlier, record_app
    from relook.web.server import serve

    if not (observer := observer.strip()):
        raise RelookError("--observer needs a name.")
    with open_tracker(gaze) as tracker:
        earlier = read_earlier(out)
        seen = set(earlier.of(observer=observer).images)
        offered = _listed(listed, images) if listed else saliency.list_images(images)
        chosen = {name: path for name, path in offered.items() if name not in seen}
        if not chosen:
            raise RelookError(f'{out} already holds every image for "{observer}". Pass another --observer.')
        if not listed and len(chosen) > n:
            model = saliency.load_cohort(cohort, device, encoder)
            drawn = random.Random(0).sample(list(chosen), min(len(chosen), max(MOST_WEIGHED, 2 * n)))
            chosen = {name: chosen[name] for name in drawn}
            with progress_bars() as progress:
                names = saliency.select(
                    chosen, n, model, pixels_per_degree=pixels_per_degree, progress=progress
                )
            say(f"Chose the {n} of {len(chosen):,} images that will teach the most. -n asks for more.")
            chosen = {name: chosen[name] for name in names}
        if gaze.lower() == "pointer":
            say("The pointer stands in for gaze. Name a tracker with --gaze.")
        sitting = Sitting(chosen, observer, out, earlier)
        serve(record_app(sitting, tracker, seconds), host, port, not no_browser)
    if sitting.given_up:
        say(f"Left out, since tracking was lost each time: {', '.join(sitting.given_up)}.")
    if not sitting.recorded:
        raise RelookError(f"No image was recorded, so nothing was written to {out}.")
    then = ["calibrate", out, "--images", images, "--observer", observer, "--out", "person.safetensors"]
    say(f"Saved {len(sitting.recorded)} of {len(chosen)} images in {out}.")
    say(f"Next: relook saliency {shlex.join(map(str, then))}")


def _listed(file: Path, folder: Path) -> dict[str, Path]:
    from relook.loading.text import read_lines
    from relook.saliency.pictures import match_names

    present = saliency.list_images(folder)
    wanted = [name for line in read_lines(file) if (name := line.strip())]
    matches = match_names(wanted, present)
    if missing := [name for name in wanted if name not in matches]:
        raise RelookError(f'{file}: there is no image "{missing[0]}" in {folder}.')
    if not wanted:
        raise RelookError(f"{file} names no images. List them one a line.")
    return {matches[name]: present[matches[name]] for name in wanted}
