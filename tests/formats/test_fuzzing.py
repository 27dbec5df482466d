"""A damaged file is refused in one line, or else it opens and its export opens too.

RELOOK_FUZZ sets the number of tries for each file, for a longer hunt.
"""

import json
import os
import random
import re

import pytest

from relook import RelookError
from tests.formats.helpers import export, put, read
from tests.formats.test_round_trip import sidecar
from tests.formats.writers import BOX_FORMATS, TABLE_KINDS, Boxes, table

TRIES = int(os.environ.get("RELOOK_FUZZ", 40))
PIECES = [
    *(bytes([mark]) for mark in b"\"'\\\r\n\t ,;|:#&<>[]{}/.-=0\0\xff\x81\x0c"),
    *(b"../", b"nan", b"1e999", b"9" * 30, b"\\ud800", b"\\u0000", b"<!-- -->", "²\u2028".encode(), b""),
]
VALUES = [
    None,
    True,
    -1,
    0.5,
    10**400,
    float("nan"),
    "",
    "x",
    "7",
    "²",
    "\ud800",
    "//[",
    [],
    [[]],
    [None],
    {},
]
PETS = Boxes(["cat", "dog"], {"a": ["cat", "dog"], "b": ["dog"]})
ROWS = [["a.jpg", "cat;dog", 1], ["sub/b.jpg", "dog", 0], ["a.jpg", "", 1]]
SOURCES = {
    **{writer.__name__: writer(PETS)[0] for writer in BOX_FORMATS},
    **{kind: {f"t.{kind}": table(kind, ["file", "tags", "good"], ROWS)} for kind in TABLE_KINDS},
    "flags": {"t.csv": "Title\nfile;cat;dog\na.jpg;1;0\nb.jpg;0;1\n"},
    "boxes": {"t.csv": "file,class,x1,y1,x2,y2\na.jpg,cat,1,2,3,4\na.jpg,dog,2,3,4.5,5\n"},
    "records": {"t.json": [{"file": "a.jpg", "tags": ["cat"]}, {"file": "b.jpg", "tags": [], "id": 1}]},
    "choices": {
        "t.json": [{"data": {"image": "a.jpg"}, "annotations": [{"result": [{"value": {"choices": ["a"]}}]}]}]
    },
    "xmp": {"a.jpg.xmp": sidecar(["Animals|cat", "dog"])},
}


def with_other_bytes(data, chance):
    start = chance.randrange(len(data) + 1)
    words = [match.span() for match in re.finditer(rb"[\w.]+", data)]
    if words and chance.random() < 0.5:
        start, end = chance.choice(words)
    else:
        end = start + chance.choice([0, 0, 1, 10])
    return data[:start] + chance.choice(PIECES) + data[end:]


def with_other_value(value, chance):
    if not value or not isinstance(value, dict | list) or chance.random() < 0.15:
        return chance.choice(VALUES)
    value = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = with_other_value(value[key], chance)
    if chance.random() < 0.1:
        del value[key]
    return value


def damaged(content, chance):
    if not isinstance(content, str | bytes) and chance.random() < 0.8:
        return json.dumps(with_other_value(content, chance))
    content = content if isinstance(content, str | bytes) else json.dumps(content)
    return with_other_bytes(content.encode() if isinstance(content, str) else content, chance)


@pytest.mark.parametrize("source", SOURCES)
def test_damage_never_ends_in_a_traceback(tmp_path, source):
    files, opened = SOURCES[source], 0
    for attempt in range(TRIES):
        chance, folder = random.Random(attempt), tmp_path / str(attempt)
        name = chance.choice(list(files))
        put(folder / "in", files | {name: damaged(files[name], chance)})
        lone = len(files) == 1
        try:
            collection = read(folder / "in" / name if lone else folder / "in")
            [(collection.box(index), collection.path(index)) for index in range(len(collection))]
            to = folder / "out" / name if lone and source != "xmp" else folder / "out"
            others = [item for item in collection.items if not item.startswith(collection.files[0])]
            export(collection, folder / "plain.csv", format="plain")
            export(collection, to, {collection.items[0]: ["new"]}, others[-1:])
        except RelookError as error:
            assert "\n" not in str(error), attempt
        else:
            opened += 1
            assert ("new",) in read(to).tags, attempt
    assert opened or source == "xlsx"
