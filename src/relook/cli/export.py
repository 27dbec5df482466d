import sys
from pathlib import Path
from typing import Annotated

import typer

from relook.cli.console import say
from relook.cli.options import Source, with_source
from relook.core.errors import RelookError


@with_source
def export(
    source: Source,
    to: Annotated[Path | None, typer.Option(metavar="OUT", help="The file or folder to write.")] = None,
    to_format: Annotated[
        str | None, typer.Option(help="Another format than the source's, such as plain.")
    ] = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Replace the source, keeping a backup.")
    ] = False,
    link: Annotated[bool, typer.Option("--link", help="Link images into a new tree, not copy them.")] = False,
    changes: Annotated[
        bool, typer.Option("--changes", help="List only what changed, by whom and when.")
    ] = False,
) -> None:
    """Write the corrected tags."""
    if changes and (in_place or to_format):
        raise RelookError("--changes writes a list of its own. Leave out --in-place and --to-format.")
    with source.open(need_images=False) as project:
        if changes:
            project.export_changes(to or sys.stdout)
            return
        for loss in project.export(to, to_format, in_place, link):
            say(loss)
        say(f"Wrote {to or source.path}. Items changed: {len(project.changes()):,}.")
