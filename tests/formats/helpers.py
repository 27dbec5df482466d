"""Shorthands for making collections on disk, and for looking at exports."""

import json
import tempfile
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import canonicalize

import yaml

from relook import formats
from relook.core.collection import Corrections
from tests.samples import draw


@contextmanager
def scratch():
    """A fresh folder for each example of a property test."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def put(folder, files):
    """Write text, bytes or JSON under each name. A number stands for a picture, drawn from that seed."""
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, int):
            draw(picture := path.with_name("drawn.png"), content)
            picture.rename(path)
        else:
            content = content if isinstance(content, str | bytes) else json.dumps(content)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read(path, **options):
    return formats.read(path, formats.ReadOptions(**{"need_images": False} | options))


def tags(path, **options):
    collection = read(path, **options)
    return dict(zip(collection.items, map(list, collection.tags), strict=True))


def export(collection, to=None, fixes=None, excluded=(), renamed=None, **options):
    fixes = {item: tuple(own) for item, own in (fixes or {}).items()}
    return formats.write(collection, Corrections(fixes, frozenset(excluded), renamed or {}), to, **options)


def contents(folder):
    """Each visible file's bytes."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name: (folder / name).read_bytes() for name in names if not name.startswith(".")}


def data_in(folder):
    """Each file's data, whatever its spacing, as parsers other than Relook's own read it."""
    parsers = {
        ".json": lambda data: json.loads(data, object_pairs_hook=list),
        ".xml": lambda data: canonicalize(data, strip_text=True, with_comments=True),
        ".yaml": yaml.safe_load,
    }
    return {name: parsers.get(Path(name).suffix, bytes)(data) for name, data in contents(folder).items()}
