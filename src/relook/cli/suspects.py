import sys
from typing import Annotated

import typer

from relook.cli.console import progress_bars
from relook.cli.options import Source, say_unreadable, with_source


@with_source
def suspects(
    source: Source,
    top: Annotated[
        int | None, typer.Option(min=0, help="How many to list. [default: as many as there are items]")
    ] = None,
    tag: Annotated[str | None, typer.Option(help="Only cards about this tag.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Do not wait for the second opinion.")] = False,
) -> None:
    """List the likeliest mistakes, as CSV."""
    from relook.loading.spreadsheet import write_csv

    with source.open() as project:
        with progress_bars() as progress:
            project.index(quick, progress)
        say_unreadable(project)
        cards = project.suspects(len(project.collection) if top is None else top, tag)
        header = ["file", "tag", "problem", "probability", "suggestion"]
        if project.collection.boxes is not None:
            header.append("item")
        rows = (
            (c.file, c.tag, c.problem, f"{c.probability:.4f}", next(iter(c.suggestions), ""), c.item)
            for c in cards
        )
        write_csv(sys.stdout, header, (row[: len(header)] for row in rows))
