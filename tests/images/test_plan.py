from collections import Counter

from relook.images import plan


def test_a_collection_sorted_by_tag_is_begun_with_a_dozen_of_each():
    tags = [(tag,) for tag in "abc" for _ in range(100)] + [()] * 5
    order = plan.spread_over_tags(tags).tolist()
    assert sorted(order) == list(range(305))
    assert Counter(tags[item] for item in order[:41]) == {("a",): 12, ("b",): 12, ("c",): 12, (): 5}


def test_among_a_thousand_tags_the_first_images_have_others_to_be_compared_with():
    tags = [(str(number % 1000),) for number in range(10_000)]
    assert set(Counter(tags[item] for item in plan.spread_over_tags(tags)[:300]).values()) == {10}


def test_slower_cpus_ration_second_opinions_only_above_two_thousand(monkeypatch):
    monkeypatch.setattr(plan, "_has_vnni", lambda: False)
    assert [plan.second_opinions(items, "cpu") for items in (0, 2000, 10_000)] == [0, 2000, 6000]
