import pytest
from hypothesis import given
from hypothesis import strategies as st

from relook.speech.spelling import short_forms, spellings, words_of

COMMON = {"tv", "monitor", "table", "night", "knight", "stand"}.__contains__


def written(tag):
    return spellings(tag, True, COMMON)


@pytest.mark.parametrize(
    ("tag", "said"),
    [
        ("dining_table", "Dining table"),
        ("DiningTable", "dining table"),
        ("diningtable", "dining table"),
        ("tvmonitor", "TV monitor"),
        ("hot dog", "hotdog"),
        ("7", "seven"),
        ("seven", "7"),
        ("3.5", "3.5"),
        ("42", "Forty-two"),
        ("c17", "C17"),
        ("-1", "minus one"),
        ("salt&pepper", "salt and pepper"),
        ("flour", "flower"),
        ("night stand", "knight stand"),
    ],
)
def test_a_tag_is_listened_for_as_it_is_said(tag, said):
    assert said in written(tag)


@pytest.mark.parametrize(
    ("tag", "short"),
    [
        ("animals/dog", "dog"),
        ("Places|Finland|Espoo", "espoo"),
        ("crane (bird)", "crane"),
        ("n02085620-Chihuahua", "chihuahua"),
        ("001.Black_footed_Albatross", "black footed albatross"),
        ("tench, Tinca tinca", "tinca tinca"),
    ],
)
def test_a_long_name_has_its_short_form(tag, short):
    assert short in [" ".join(words_of(form, True)).lower() for form in short_forms(tag)]


def test_vowel_signs_stay_inside_their_word():
    assert words_of("बिल्ली_घर", False) == ("बिल्ली", "घर")


@given(st.text(max_size=40))
def test_any_tag_has_a_bounded_number_of_spellings(tag):
    assert len(written(tag)) < 100 * (len(tag) + 1)
