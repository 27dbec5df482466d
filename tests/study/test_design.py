from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import ttest_rel

from relook.core.errors import RelookError
from relook.study.design import Design, choose_tags
from relook.study.pools import draw_pool
from relook.study.statistics import paired_p

SIX = Design(list("abcdef"), ["z"])


def test_each_person_has_every_tag_once_and_every_variant_twice():
    for number in range(18):
        variants, tags = zip(*SIX.schedule(number), strict=True)
        assert sorted(tags) == SIX.tags and set(Counter(variants).values()) == {2}


def test_eighteen_people_meet_every_position_variant_and_tag_together_once():
    cells = Counter((place, *task) for number in range(18) for place, task in enumerate(SIX.schedule(number)))
    assert len(cells) == 6 * 3 * 6 and set(cells.values()) == {1}


def test_three_people_balance_variants_over_tags_and_positions():
    tasks = [(place, *task) for number in range(3) for place, task in enumerate(SIX.schedule(number))]
    assert len({(place, variant) for place, variant, _ in tasks}) == 18
    assert len({(variant, tag) for _, variant, tag in tasks}) == 18


def test_in_six_people_each_tag_follows_each_other_once():
    assert len({(a[1], b[1]) for number in range(6) for a, b in pairwise(SIX.schedule(number))}) == 30


def test_a_pool_has_forty_right_and_forty_wrong_from_the_other_tags():
    truth = [("dog", "sofa")] * 50 + [("sofa",)] * 50 + [("cat",)] * 50 + [()] * 50
    pool = draw_pool(truth, "dog", np.random.default_rng(0), others={"sofa"})
    assert len(set(pool.indices)) == 80 and pool.wrong.sum() == 40
    assert [truth[index] for index in pool.indices] == [
        ("sofa",) if w else ("dog", "sofa") for w in pool.wrong
    ]
    with pytest.raises(RelookError, match='60 images tagged "dog", and there are 50'):
        draw_pool(truth, "dog", np.random.default_rng(0), size=60)


def test_by_default_the_commonest_tags_are_checked_against_the_rest():
    truth = [(tag,) for count, tag in enumerate("abcdefgh", 5) for _ in range(count)]
    assert choose_tags(truth, 7) == (list("hgfedc"), ["a", "b"])
    assert choose_tags(truth, 12) == (["h"], list("abcdefg"))
    assert choose_tags([("a",), ("b",)] * 5, 5) == (["a", "b"], ["a", "b"])


def test_more_pages_than_the_pool_holds_are_refused():
    with pytest.raises(RelookError, match="larger --pool"):
        Design(["a"], ["b"], pool=10)


def test_the_paired_t_test_agrees_with_scipy_and_leaves_out_half_pairs():
    first, second = np.random.default_rng(0).normal(25, 3, (2, 18))
    assert paired_p([*first, 1], [*second, np.nan]) == pytest.approx(ttest_rel(first, second).pvalue)
    assert paired_p([1, 2], [1, 2]) == 1 and np.isnan(paired_p([1], [2]))
