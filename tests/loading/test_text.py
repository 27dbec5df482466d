import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relook import RelookError
from relook.loading.text import decode_text, dump_json, read_vocabulary

unmarked = st.text(st.characters(codec="utf-8", exclude_characters="\ufeff"))


@settings(max_examples=100)
@given(text=unmarked, encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_reads_as_itself_and_is_saved_as_it_was(text, encoding):
    found = decode_text(data := text.encode(encoding))
    assert (found.text, found.encode(found.text)) == (text, data)


@given(st.lists(st.sampled_from(["café", "Möwe", "€5", "œuf’s", "niño", "Æble"]), min_size=1))
def test_western_windows_text_reads_as_itself_however_short(words):
    assert decode_text("\n".join(words).encode("cp1252")).text == "\n".join(words)


def test_one_accent_at_the_end_of_a_long_file_still_counts():
    text = "a.jpg,cat\n" * 1_100_000 + "é"
    assert [decode_text(text.encode(encoding)).text == text for encoding in ("utf-8", "cp1252")] == [True] * 2


@pytest.mark.parametrize(
    "style", [{}, {"separators": (",", ":")}, {"indent": 2}, {"indent": "\t", "ensure_ascii": False}]
)
def test_json_is_written_in_the_manner_that_it_was_found(style):
    value = {"a": [1, 2**63, 0.1, {"b": "é"}], "c": None}
    text = (json.dumps(value, **style) + "\n").replace("\n", "\r\n")
    assert dump_json(value, like=text) == text


def test_half_an_emoji_stays_an_escape():
    text = '{"cut off": "é\\ud83d"}'
    assert dump_json(json.loads(text), like=text) == text


def test_a_vocabulary_is_its_distinct_lines(tmp_path):
    (path := tmp_path / "tags.txt").write_text("cat \r\n\r\nsea\u00a0lion\r\ncat\r\n01", "utf-16")
    assert read_vocabulary(path) == ["cat", "sea lion", "01"]
    path.write_text("\n")
    with pytest.raises(RelookError, match="holds no tags"):
        read_vocabulary(path)
