import sys
from typing import Annotated

import typer

from relook.cli.console import progress_bars
from relook.cli.options import Source, say_unreadable, with_source

Several = Annotated[
    bool | None,
    typer.Option(
        "--several/--one", help="Tags an untagged image may get. [default: as the tagged images; else one]"
    ),
]


@with_source
def tag(source: Source, several: Several = None) -> None:
    """Tag the untagged images, from tag names or a few examples. Prints CSV."""
    from relook.formats.table.cells import Style
    from relook.loading.spreadsheet import write_csv

    with source.open() as project:
        with progress_bars() as progress:
            tags = project.tag(source.vocabulary, several, progress=progress)
        say_unreadable(project)
        write_csv(sys.stdout, ["file", "tags"], ((item, Style().join(names)) for item, names in tags.items()))
