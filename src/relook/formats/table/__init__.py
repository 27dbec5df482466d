"""Tables of files and tags: CSV, TSV, xlsx, JSON Lines and Parquet."""

from relook.formats.table.reading import read
from relook.formats.table.writing import write

__all__ = ["read", "write"]
