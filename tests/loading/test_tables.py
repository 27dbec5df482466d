import csv
import io
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relook import RelookError
from relook.loading.spreadsheet import write_csv
from relook.loading.tables import read_table
from tests.formats.helpers import put, scratch

cells = st.text("ab1 ,;\t|'\"\n=+-@é", max_size=5)
rows = st.lists(st.tuples(cells, cells), min_size=1, max_size=5)


def numbered(rows):
    """The filled rows, stripped, each with its number in a spreadsheet."""
    stripped = ([cell.strip() for cell in row] for row in rows)
    return [(number, *row) for number, row in enumerate(stripped, 2) if any(row)]


def read_back(text):
    with scratch() as folder:
        table = read_table(put(folder, {"t.csv": text}) / "t.csv", expect=["file", "tags"])
    return list(zip(table.rows, table.text(0), table.text(1), strict=True))


@settings(max_examples=150)
@given(rows, st.sampled_from(",;\t|"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), st.booleans())
def test_what_pythons_csv_writes_reads_back_with_its_row_numbers(rows, delimiter, quoting, ragged):
    rows = [[cell.replace("'", "") for cell in row] for row in rows]
    short = [row[: 2 if row[1] else bool(row[0])] if ragged else row for row in rows]
    csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(
        [["file", "tags"], *short]
    )
    assert read_back(text.getvalue()) == numbered(rows)


@settings(max_examples=150)
@given(rows)
def test_our_csv_starts_no_formula_and_reads_back_the_same(rows):
    write_csv(text := io.StringIO(), ["file", "tags"], [[cell.strip() for cell in row] for row in rows])
    assert read_back(text.getvalue()) == numbered(rows)
    pieces = [
        piece for row in csv.reader(io.StringIO(text.getvalue())) for c in row for piece in c.split(";")
    ]
    assert [piece for piece in pieces if re.match(r"\s*[=+\-@](?![\d,]+$)", piece)] == []


def numbers(folder, cells, delimiter):
    text = f"id{delimiter}x\n" + "".join(f'a{delimiter}"{cell}"\n' for cell in cells)
    return read_table(put(folder, {"t.csv": text}) / "t.csv").numbers(1)


@pytest.mark.parametrize(
    ("cells", "delimiter"),
    [
        (["1234.5", "-2.5e-1", ""], ","),
        (["1234,5", "-0,25", "NaN"], ";"),
        (["1,234.5", "−0.25", "n/a"], ","),
        (["1.234,5", "-0,25", "-"], ";"),
        (["1\u202f234,5", "-0,25", "#N/A"], "\t"),
        (["1'234.5", "-.25", "inf"], ";"),
    ],
)
def test_numbers_are_read_in_each_locales_spelling(tmp_path, cells, delimiter):
    np.testing.assert_array_equal(numbers(tmp_path, cells, delimiter), [1234.5, -0.25, np.nan])


@pytest.mark.parametrize(
    ("cell", "reason"), [("1,234", "decimal comma or thousands"), ("about 5", "not a number")]
)
def test_a_number_that_is_unclear_is_refused_with_its_row(tmp_path, cell, reason):
    with pytest.raises(RelookError, match=f'row 3: "{cell}" under "x" .*{reason}'):
        numbers(tmp_path, ["7", cell], ",")


@pytest.mark.parametrize(("other", "expected"), [("2,5", 1136), ("2.5", 1.136)])
def test_the_other_columns_say_whether_a_point_groups_thousands(tmp_path, other, expected):
    (tmp_path / "t.csv").write_text(f"x;y\n1.136;{other}\n980;3\n")
    assert read_table(tmp_path / "t.csv").numbers(0).tolist() == [expected, 980]
