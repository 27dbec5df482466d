"""`relook saliency view`."""

from pathlib import Path
from typing import Annotated

import typer

from relook import saliency
from relook.cli.saliency_options import CohortOption, Device, EncoderOption, PixelsPerDegree
from relook.cli.serving import Host, NoBrowser, Port


def view(
    person: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="From `calibrate`; may be repeated.")
    ] = None,
    images: Annotated[Path | None, typer.Option(metavar="DIR", help="Images to offer in a list.")] = None,
    fixations: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Real fixations, drawn on the images that they name.")
    ] = None,
    cohort: CohortOption = None,
    pixels_per_degree: PixelsPerDegree = None,
    encoder: EncoderOption = None,
    device: Device = "auto",
    port: Port = None,
    host: Host = "127.0.0.1",
    no_browser: NoBrowser = False,
) -> None:
    """Drop in an image, and see the universal map, each person's map and their difference."""
    from relook.web.saliency_view import Viewer, view_app
    from relook.web.server import serve

    viewer = Viewer(
        saliency.load_cohort(cohort, device, encoder),
        [saliency.load_person(path) for path in person or ()],
        saliency.read_fixations(fixations, images) if fixations else None,
        pixels_per_degree,
    )
    serve(view_app(viewer, saliency.list_images(images) if images else {}), host, port, not no_browser)
