from relook.review.pages import Question, choose


def by_tag(question):
    return question.tag


def test_cards_that_are_nearly_as_likely_fill_a_group():
    ranked = [Question(0, "a", 0.99), Question(1, "b", 0.98), Question(2, "a", 0.97), Question(3, "c", 0.2)]
    assert [question.item for question in choose(ranked, 2, by_tag)] == [0, 2]


def test_an_unlikely_card_never_displaces_a_likely_one():
    ranked = [Question(0, "a", 0.99), Question(1, "b", 0.98), Question(2, "a", 0.5)]
    assert [question.item for question in choose(ranked, 2, by_tag)] == [0, 1]


def test_near_duplicates_share_a_page_and_an_item_appears_once():
    ranked = [
        Question(0, "a", 0.9, 7),
        Question(1, "b", 0.1, 7),
        Question(0, "c", 0.9, 8),
        Question(2, "a", 0.8, 9),
    ]
    assert [question[:2] for question in choose(ranked, 2, by_tag)] == [(0, "a"), (1, "b")]
