"""The arguments and options that the `relook saliency` commands share."""

from pathlib import Path
from typing import Annotated

import typer

FixationsFile = Annotated[
    Path,
    typer.Argument(
        metavar="FIXATIONS", help="A table of image,observer,x,y, a tracker's report, or OSIE's .mat."
    ),
]
ImageFolder = Annotated[Path, typer.Option(metavar="DIR", help="The folder of images.")]
CohortOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="From `train`. [default: the cohort that ships with Relook]"),
]
Panel = Annotated[
    Path | None, typer.Option(metavar="FIXATIONS", help="Other people's fixations on these images.")
]
PixelsPerDegree = Annotated[
    float | None,
    typer.Option(
        help="Image pixels in a degree of view. [default: as if the image's diagonal spanned 42 degrees]"
    ),
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")]
EncoderOption = Annotated[
    str | None, typer.Option(help="A DINOv2 model: a hub name or a folder. [default: the cohort's]")
]
