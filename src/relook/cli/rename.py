from typing import Annotated

import typer

from relook.cli.options import Source, with_source


@with_source
def rename(
    source: Source,
    old: Annotated[list[str], typer.Option("--from", help="The tag to rename. Repeat it to merge several.")],
    new: Annotated[str, typer.Option("--to", help="The new name. If it is in use, the tags merge.")],
) -> None:
    """Rename or merge tags, as one action that the page can undo."""
    from relook.review.tags import clean_tags

    with source.open(need_images=False) as project:
        [new] = clean_tags(new, project.vocabulary)
        project.rename_tags(dict.fromkeys(old, new))
        count = sum(new in tags for tags in project.tags().values())
        print(f'Items now tagged "{new}": {count:,}.')
