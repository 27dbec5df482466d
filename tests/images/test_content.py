import os

from relook.images.content import content_keys

SHA256_OF_ABC = "ba7816bf8f01cfea414140de5dae2223"


def test_a_key_is_the_hash_of_the_content_whatever_the_name(tmp_path):
    paths = [tmp_path / "a.jpg", tmp_path / "ü b.png"]
    for path in paths:
        path.write_bytes(b"abc")
    assert content_keys(paths, read=False) == [None, None]
    assert content_keys(paths) == content_keys(paths, read=False) == [SHA256_OF_ABC] * 2


def test_new_content_of_the_same_size_and_date_gets_a_new_key(tmp_path):
    path = tmp_path / "a.jpg"
    path.write_bytes(b"xyz")
    before = path.stat()
    content_keys([path])
    path.write_bytes(b"abc")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert content_keys([path]) == [SHA256_OF_ABC]


def test_what_is_not_a_plain_file_has_no_key(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert content_keys([tmp_path, tmp_path / "gone", tmp_path / "pipe", "a\0b", "\ud800"]) == [None] * 5
