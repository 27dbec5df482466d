from typing import Annotated

import typer

from relook.cli.console import progress_bars
from relook.cli.options import Source, say_unreadable, with_source


@with_source
def index(
    source: Source,
    quick: Annotated[bool, typer.Option("--quick", help="Stop after the first pass.")] = False,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Ray cluster.")] = None,
) -> None:
    """Compute features ahead of time."""
    with source.open(ray=ray) as project:
        with progress_bars() as progress:
            project.index(quick, progress)
        say_unreadable(project)
        images = len(set(project.collection.files))
        print(f"{images - len(project.unreadable):,} of {images:,} images indexed.")
