"""A user's file of other things that they say for a tag."""

from collections import defaultdict
from pathlib import Path

from relook.loading.tables import read_table


def read_aliases(path: str | Path) -> dict[str, list[str]]:
    """A table with the columns `tag` and `alias`. A tag may have many rows, or `;` between aliases."""
    table = read_table(Path(path), expect=("tag", "alias", "aliases"))
    hint = "Start the file with the line tag,alias."
    tags = table.text(table.require("tag", hint=hint))
    cells = table.text(table.require("alias", "aliases", hint=hint))
    aliases = defaultdict(list)
    for tag, cell in zip(tags, cells, strict=True):
        aliases[tag] += filter(None, map(str.strip, cell.split(";")))
    return dict(aliases)
