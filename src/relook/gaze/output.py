"""Samples and fixations as CSV, quickly enough for hours at 2 kHz."""

from collections.abc import Sequence
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc

from relook.core.arrays import FloatArray
from relook.loading.spreadsheet import csv_line

_ROWS_AT_ONCE = 200_000


def write_rows(stream: TextIO, labels: Sequence[str], columns: Sequence[FloatArray]) -> None:
    """One line for each row of the columns, after the same labels. Three decimals, and NaN left empty."""
    lead = csv_line(labels).removesuffix("\n")
    for first in range(0, len(columns[0]), _ROWS_AT_ONCE):
        numbers = (pa.array(column[first : first + _ROWS_AT_ONCE], from_pandas=True) for column in columns)
        cells = (values.cast(pa.decimal128(20, 3)).cast(pa.string()) for values in numbers)
        lines = pc.binary_join_element_wise(lead, *cells, ",", null_handling="replace")
        stream.write("\n".join(lines.to_pylist()) + "\n")
