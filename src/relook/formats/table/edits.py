"""Corrections as the fewest changes to a table's cells and rows."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from relook.core.collection import Collection, Corrections
from relook.core.errors import counted
from relook.formats.fixes import box_changes, changes, corrected_classes, edited
from relook.formats.table.cells import Style, flag, flag_spellings, guess_style
from relook.formats.table.layout import commas_likely
from relook.formats.table.reading import Source, cell_tags
from relook.loading.text import clean_tag

Cells = dict[int, str]
"""New text by column."""


@dataclass
class Edits:
    """Rows are indices into the table; columns past its header are the `new_columns`."""

    cells: dict[int, Cells] = field(default_factory=lambda: defaultdict(dict))
    dropped: set[int] = field(default_factory=set)
    copies: dict[int, list[Cells]] = field(default_factory=lambda: defaultdict(list))
    """Rows to insert below a row, as its copies with some cells changed."""
    new_columns: dict[str, str] = field(default_factory=dict)
    """Each heading, and the text of cells that are not set."""
    headings: Cells = field(default_factory=dict)
    classes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.cells or self.dropped or self.copies or self.new_columns or self.headings)

    def versions(self, row: int) -> list[Cells]:
        """What becomes of a row: nothing, itself with some cells changed, or that and its copies."""
        kept = [] if row in self.dropped else [self.cells.get(row, {})]
        return kept + self.copies.get(row, [])

    def touched(self) -> set[int]:
        return self.cells.keys() | self.dropped | self.copies.keys()


def plan_edits(collection: Collection, corrections: Corrections) -> Edits:
    source: Source = collection.source
    edits = Edits()
    changed = dict(changes(collection, corrections))
    if source.layout.corners:
        changed = box_changes(collection, corrections, edits.notes)
    rows_of = defaultdict(list)
    for row in np.flatnonzero(np.isin(source.item_of, list(changed))).tolist():
        rows_of[int(source.item_of[row])].append(row)
    edits.dropped = {row for item, tags in changed.items() if tags is None for row in rows_of[item]}
    retagged = {item: tags for item, tags in changed.items() if tags is not None}
    if source.layout.flags:
        _edit_flags(source, [(rows_of[item], tags) for item, tags in retagged.items()], corrections, edits)
        return edits
    if source.layout.classes:
        edits.classes = corrected_classes(source.layout.classes, corrections)
    if collection.one_tag and (several := [item for item, tags in retagged.items() if len(tags) > 1]):
        named = counted([collection.items[item] for item in several], "image")
        edits.notes.append(f"The column holds one class, so {named} with several tags kept only the first.")
        retagged = {item: tags[:1] for item, tags in retagged.items()}
    editor = _TagEditor(source, edits)
    for item, tags in retagged.items():
        editor.retag(rows_of[item], collection.tags[item], tags)
    if retagged and source.layout.tags and not edits.classes:
        _keep_readable(source, edits)
    if editor.own_columns and (lost := [f"row {source.table.rows[row]}" for row in editor.emptied]):
        edits.notes.append(f"{counted(lost, 'row')} went with a removed tag, other cells and all.")
    return edits


def _keep_readable(source: Source, edits: Edits) -> None:
    """The mark between tags is told from the cells, so a new tag such as `Paris, Texas` could change it."""
    table, columns, style = source.table, source.layout.tags, source.layout.style
    likely, touched = commas_likely(table, columns), edits.touched()
    old = {column: table.text(column) for column in columns}
    if (
        guess_style(list({c for cells in old.values() for c in cells}), None, likely).separator
        != style.separator
    ):
        return  # The user names the mark.
    kept = {cell for cells in old.values() for row, cell in enumerate(cells) if row not in touched}
    versions = [(row, version) for row in touched for version in edits.versions(row)]

    def misread() -> bool:
        cells = list(kept.union(v.get(column, old[column][row]) for row, v in versions for column in columns))
        guessed = guess_style(cells, None, likely)
        return guessed.separator != style.separator and any(guessed.split(c) != style.split(c) for c in cells)

    if misread():
        for _, version in versions:
            for column in version.keys() & columns:
                if any(mark in tag for tag in style.split(version[column]) for mark in ";|,"):
                    version[column] = Style(lists="json").join(style.split(version[column]))
        if misread():
            edits.notes.append(f'To read this export, pass --tag-separator "{style.separator}".')


def _edit_flags(
    source: Source, retagged: list[tuple[list[int], tuple[str, ...]]], corrections: Corrections, edits: Edits
) -> None:
    table, columns = source.table, list(source.layout.tags)
    cells = {column: table.codes(column) for column in columns}
    yes, no = flag_spellings([cell for distinct, _ in cells.values() for cell in distinct])
    old = [clean_tag(table.header[column]) for column in columns]
    names = corrected_classes(old, corrections)
    edits.headings = {c: name for c, was, name in zip(columns, old, names, strict=False) if name != was}
    edits.new_columns = dict.fromkeys(names[len(columns) :], no)
    columns += range(len(table.header), len(table.header) + len(edits.new_columns))
    for rows, tags in retagged:
        for row in rows:
            for column, name in zip(columns, names, strict=True):
                was = column in cells and bool(flag(cells[column][0][cells[column][1][row]]))
                if was != (name in tags):
                    edits.cells[row][column] = no if was else yes


class _TagEditor:
    """Edits tags that are written out: in one cell, in numbered columns, or one to a row."""

    def __init__(self, source: Source, edits: Edits) -> None:
        self.layout, self.edits, table = source.layout, edits, source.table
        self.columns = self.layout.tags or [len(table.header)]
        self.numbers = {name: str(number) for number, name in enumerate(edits.classes)}
        self.emptied: list[int] = []
        self.held = {}
        for column in self.layout.tags:
            distinct, codes = table.codes(column)
            self.held[column] = [cell_tags(self.layout, cell) for cell in distinct], codes
        named = source.item_of[source.item_of >= 0]
        single = all(len(tags) <= 1 for distinct, _ in self.held.values() for tags in distinct)
        repeats = len(named) > named.max(initial=-1) + 1
        self.row_a_tag = repeats and single and len(self.columns) == 1 and not self.layout.style.lists
        self.own_columns = self._own_columns(source) if self.row_a_tag else []

    def _own_columns(self, source: Source) -> list[int]:
        """Columns that describe a row's tag and not its image, such as a confidence."""
        rows = np.flatnonzero(source.item_of >= 0)
        first = rows[np.unique(source.item_of[rows], return_index=True)[1]][source.item_of[rows]]
        others = set(range(len(source.table.header))) - {self.layout.file, *self.columns}
        codes = {column: source.table.codes(column)[1] for column in others}
        return [column for column in others if (codes[column][rows] != codes[column][first]).any()]

    def _tags(self, row: int, column: int) -> tuple[str, ...]:
        if column not in self.held:
            self.edits.new_columns["tags"] = ""
            return ()
        distinct, codes = self.held[column]
        return distinct[codes[row]]

    def _cell(self, tags: list[str]) -> str:
        if not self.numbers:
            return self.layout.style.join(tags)
        return self.layout.style.join([self.numbers[tag] for tag in tags]) or "-1"

    def retag(self, rows: list[int], old: tuple[str, ...], new: tuple[str, ...]) -> None:
        """A new tag takes a removed one's place. Any more go in empty cells, new rows or the last cell."""
        gone, come = edited(old, new)
        before = {(row, column): self._tags(row, column) for row in rows for column in self.columns}
        after = {
            place: [come.pop(0) if tag in gone else tag for tag in tags if tag not in gone or come]
            for place, tags in before.items()
        }
        for tags in after.values():
            if come and not tags:
                tags.append(come.pop(0))
        if self.row_a_tag:
            blanks = dict.fromkeys(self.own_columns, "")
            for tag in come:
                self.edits.copies[rows[-1]].append(blanks | {self.columns[0]: self._cell([tag])})
            emptied = [row for (row, column), tags in after.items() if before[row, column] and not tags]
            emptied = emptied[1:] if len(emptied) == len(rows) else emptied  # The image keeps one row.
            self.edits.dropped.update(emptied)
            self.emptied += emptied
        else:
            after[rows[0], self.columns[-1]] += come
        for (row, column), tags in after.items():
            if tuple(tags) != before[row, column]:
                self.edits.cells[row][column] = self._cell(tags)
