import pytest

from relook.images.names import caption, readable


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("dining_table", "dining table"),
        ("DiningTable", "dining table"),
        ("animal/dog", "dog, animal"),
        ("Places|France|Paris", "paris, france, places"),
        ("n02086240-Shih-Tzu", "shih-tzu"),
        ("001.Black_footed_Albatross", "black footed albatross"),
        ("iPhone", "iphone"),
        ("3d printer", "3d printer"),
        ("1.5", "1.5"),
        ("c17", "c17"),
        ("caf\udce9", "caf?"),
    ],
)
def test_a_tag_is_read_as_a_caption_would_have_it(tag, expected):
    assert readable(tag) == expected


def test_a_caption_has_the_right_article():
    assert [caption("Owl"), caption("cat")] == ["a photo of an owl.", "a photo of a cat."]
