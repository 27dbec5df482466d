import pytest

from relook.core.errors import RelookError
from relook.speech.aliases import by_tag, read_aliases


def test_aliases_come_in_rows_or_with_semicolons_between_them(tmp_path):
    (tmp_path / "a.tsv").write_text("Tag\tAliases\nsofa\tcouch; settee\n\nsofa\tdivan\n")
    assert read_aliases(tmp_path / "a.tsv") == {"sofa": ["couch", "settee", "divan"]}


def test_aliases_without_a_header_say_which_one_to_add(tmp_path):
    (tmp_path / "a.csv").write_text("sofa,couch\ntvmonitor,telly\n")
    with pytest.raises(RelookError, match="tag,alias"):
        read_aliases(tmp_path / "a.csv")


def test_an_alias_without_a_tag_is_named(tmp_path):
    (tmp_path / "a.csv").write_text("tag,alias\nsofa,couch\n,settee\n")
    with pytest.raises(RelookError, match='"settee" has no tag'):
        read_aliases(tmp_path / "a.csv")


def test_letter_case_matters_only_between_tags_that_differ_in_it():
    aliases = {"SOFA": "couch", "sofa": ["settee"], "apple": "fruit", "Apple": "company"}
    expected = {"sofa": ["couch", "settee"], "apple": ["fruit"], "Apple": ["company"]}
    assert by_tag(aliases, ["sofa", "apple", "Apple"]) == expected
