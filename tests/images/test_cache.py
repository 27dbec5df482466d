import random
import subprocess
import sys

import pytest

from relook.images.cache import Cache

ENTRIES = {b"key %d" % number: random.Random(number).randbytes(900) for number in range(300)}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RELOOK_CACHE", str(tmp_path))


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_file_gives_no_wrong_value_and_heals(tmp_path, seed):
    cache, chance = Cache("part", "name"), random.Random(seed)
    cache.put(ENTRIES.items())
    file = tmp_path / "part" / "name.sqlite"
    data = bytearray(file.read_bytes())
    for _ in range(chance.choice([1, 5, 200])):
        # Pages begin with their structure, so half of the damage goes there.
        page = chance.randrange(0, len(data), 16384)
        data[page + chance.randrange(chance.choice([100, 16384]))] = chance.randrange(256)
    file.write_bytes(data[: len(data) // 2] if seed % 8 == 0 else data)

    assert dict(cache.get(ENTRIES.keys())).items() <= ENTRIES.items()
    cache.put(ENTRIES.items())
    assert dict(cache.get(ENTRIES.keys())) == ENTRIES


@pytest.mark.parametrize("wanted", [1, 901, 2000, 9000])
def test_few_keys_or_most_of_them_give_just_their_own_latest_values(wanted):
    cache, entries = Cache("part", "name"), {b"%d" % number: b"old" for number in range(8000)}
    cache.put(entries.items())
    cache.put(newer := [(key, key * 2) for key in list(entries)[::7]])
    keys = {b"%d" % number for number in random.Random(0).sample(range(9000), wanted)}
    assert sorted(cache.get(keys)) == sorted(
        pair for pair in (entries | dict(newer)).items() if pair[0] in keys
    )


def test_a_cache_folder_that_cannot_be_made_keeps_nothing_and_raises_nothing(tmp_path):
    (tmp_path / "part").write_text("a file in the way")
    cache = Cache("part", "name")
    cache.put(ENTRIES.items())
    assert cache.get_one(b"key 1") is None


def fill(prefix, setup=""):
    code = f"""from relook.images.cache import Cache
{setup}
for number in range(100):
    Cache("part", "name").put([(b"{prefix}%d" % number, bytes([number]) * 5000)])"""
    return subprocess.Popen([sys.executable, "-c", code])


def test_two_processes_both_keep_everything():
    assert [writer.wait() for writer in [fill("a"), fill("b")]] == [0, 0]
    expected = {b"%s%d" % (prefix, n): bytes([n]) * 5000 for prefix in (b"a", b"b") for n in range(100)}
    assert dict(Cache("part", "name").get(expected.keys())) == expected


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_running_out_of_room_keeps_what_fitted():
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))"
    assert fill("a", limit).wait() == 0
    cache = Cache("part", "name")
    assert (cache.get_one(b"a1"), cache.get_one(b"a99")) == (b"\1" * 5000, None)
