"""One module per tag format, each with `read` and `write`."""

from relook.formats.exporting import export_name, write
from relook.formats.listing import list_images
from relook.formats.opening import FORMATS, read
from relook.formats.options import ReadOptions
from relook.formats.probabilities import read_probabilities
from relook.formats.python import from_python, to_python

__all__ = [
    "FORMATS",
    "ReadOptions",
    "export_name",
    "from_python",
    "list_images",
    "read",
    "read_probabilities",
    "to_python",
    "write",
]
