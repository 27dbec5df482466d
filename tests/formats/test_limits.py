"""Files past a limit, or built to exhaust a parser, are refused in one line under a cap on memory."""

import gzip
import io
import struct
import subprocess
import sys
import zipfile
import zlib

import pyarrow as pa
from pyarrow import parquet

from tests.formats.helpers import put
from tests.formats.writers import table

MEMORY_CAP_MB = 600
OPEN_EACH = """
import resource, sys
from relook import RelookError, formats
from relook.images.decode import decode
for path in sys.argv[1:]:
    try:
        decode(path) if path.endswith(".png") else formats.read(path, formats.ReadOptions(need_images=False))
        print("opened")
    except RelookError as error:
        print(error)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10))
"""


def huge_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 20_000, 20_000, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"


def swollen_workbook():
    with zipfile.ZipFile(
        packed := io.BytesIO(table("xlsx", ["file"], [["a.jpg"]])), "a", zipfile.ZIP_DEFLATED
    ) as zip:
        zip.writestr("xl/filler.xml", bytes(2**25))
    return packed.getvalue()


def swollen_parquet():
    names = pa.DictionaryArray.from_arrays([0] * 100_000, ["x" * 100_000])
    parquet.write_table(pa.table({"file": names}), packed := io.BytesIO(), store_schema=False)
    return packed.getvalue()


def test_each_is_refused_for_its_own_reason(tmp_path):
    laughs = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    aliases = "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 10}]\n" for n in range(1, 12))
    private = put(tmp_path, {"private.txt": "secret"}) / "private.txt"
    cases = {
        "large.csv": (b"", "over the limit of 2,048 MB"),
        "wide.csv": ("file,tags\n" + "a.jpg," * 30_000, "over the limit of 25,000 columns"),
        "packed.csv.gz": (gzip.compress(bytes(2**20)) * 2000, "unpacks to over"),
        "packed.xlsx": (swollen_workbook(), "unpacks to over"),
        "packed.parquet": (swollen_parquet(), "unpacks to over"),
        "deep.json": ('{"images": ' + "[" * 200_000, "nested too deeply"),
        "deep.jsonl": ('{"file": ' * 200_000, "nested too deeply"),
        "long.json": ('{"images": [' + "9" * 10**6 + "]}", "a number is too long"),
        "deep.xml": ("<a>" * 100_000, "depth"),
        "laughs.xml": (f'<!DOCTYPE a [<!ENTITY e0 "ha">{laughs}]><a>&e11;</a>', "ntit"),
        "fetch.xml": (f'<!DOCTYPE a [<!ENTITY e SYSTEM "{private}">]><a>&e;</a>', "never expanded"),
        "deep.yaml": ("names: " + "[" * 100_000, "nested too deeply"),
        "aliases.yaml": (f"a0: &a0 x\n{aliases}names: *a11\n", "not valid YOLO"),
        "large.yaml": ("names: [" + "a, " * 400_000 + "]", "over the limit of 1 MB"),
        "huge.png": (huge_png(), "over the limit of 250,000,000 pixels"),
    }
    put(tmp_path, {name: content for name, (content, _) in cases.items()})
    with (tmp_path / "large.csv").open("wb") as sparse:
        sparse.truncate(3 * 2**30)
    (tmp_path / "deep" / ("d/" * 120)).mkdir(parents=True)
    cases["deep"] = (None, "deeper than the limit of 100")
    # A process inherits its parent's peak memory, so a small shell stands between it and the tests.
    command = ["sh", "-c", '"$@"; exit $?', "sh", sys.executable, "-c", OPEN_EACH, *cases]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    *lines, peak_mb = run.stdout.splitlines()
    assert [line for line, (_, reason) in zip(lines, cases.values(), strict=True) if reason not in line] == []
    assert int(peak_mb) < MEMORY_CAP_MB
