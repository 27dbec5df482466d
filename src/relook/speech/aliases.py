"""Other things that a user says for a tag."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from relook.core.errors import RelookError
from relook.loading.tables import read_table


def read_aliases(path: str | Path) -> dict[str, list[str]]:
    """A table with the columns `tag` and `alias`. A tag may have many rows, or `;` between aliases."""
    table = read_table(Path(path), expect=("tag", "alias", "aliases"))
    hint = "Start the file with the line tag,alias."
    tags = table.text(table.require("tag", hint=hint))
    cells = table.text(table.require("alias", "aliases", hint=hint))
    aliases = defaultdict(list)
    for tag, cell in zip(tags, cells, strict=True):
        for alias in filter(None, map(str.strip, cell.split(";"))):
            if not tag:
                raise RelookError(f'{path}: the alias "{alias}" has no tag. Write its tag on the same row.')
            aliases[tag].append(alias)
    return dict(aliases)


def by_tag(aliases: Mapping[str, str | Iterable[str]], tags: Collection[str]) -> dict[str, list[str]]:
    """The aliases under the tags' own spelling. Letter case matters only where two tags differ in it."""
    exact, folded = set(tags), {tag.casefold(): tag for tag in tags}
    found: dict[str, list[str]] = defaultdict(list)
    for name, said in aliases.items():
        tag = name if name in exact else folded.get(name.casefold(), name)
        found[tag] += [said] if isinstance(said, str) else said
    return dict(found)
