import numpy as np
import pytest
from PIL import Image
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr

import relook
from relook.core.evidence import Evidence, Feedback, Vectors
from relook.ranking.picsom import PicsomRanker, impulses
from relook.ranking.picsom_maps import best_units, levels_for, low_pass, train_tree

CLUSTERS = np.arange(120) % 3


def evidence(useless=0, ready=True):
    """One feature in which the items form three clusters, and some that are noise."""
    rng = np.random.default_rng(0)
    features = [np.eye(3)[CLUSTERS] + rng.normal(0, 0.05, (120, 3)), *rng.normal(size=(useless, 120, 8))]
    return Evidence(
        descriptors={str(n): Vectors(each, np.full(120, ready)) for n, each in enumerate(features)}
    )


def verdicts(items, present, gaze=None, tag=0):
    count = len(items)
    gaze = np.full(count, np.nan) if gaze is None else np.array(gaze)
    asked = np.ones(count, bool)
    return Feedback(np.array(items), np.full(count, tag), np.array(present), asked, ~asked, gaze)


def one_tag_ranker(seed=0, **options):
    return PicsomRanker(csr_array(np.ones((120, 1), bool)), evidence(**options), seed)


def test_low_pass_spreads_an_impulse_as_a_triangle_along_each_axis():
    surface = np.zeros((11, 11))
    surface[5, 5] = 81
    assert low_pass(surface, 3)[3:8, 3:8] == pytest.approx(np.outer([1, 2, 3, 2, 1], [1, 2, 3, 2, 1]))


def test_low_pass_leaves_a_flat_surface_flat_up_to_the_rim():
    assert low_pass(np.ones((6, 6, 2)), 4) == pytest.approx(np.ones((6, 6, 2)))


def test_the_papers_collection_gets_three_levels_and_its_pools_two():
    assert [levels_for(items) for items in (1, 80, 2501, 10**6)] == [1, 2, 3, 4]


def test_the_tree_keeps_neighbours_together_and_its_search_finds_the_nearest_unit():
    points = np.random.default_rng(0).random((3000, 2), np.float32)
    tree = train_tree(points, 3)
    assert [level.shape for level in tree] == [(4, 4, 2), (16, 16, 2), (64, 64, 2)]
    units = best_units(tree, points[:300])
    assert np.mean(units == cdist(points[:300], tree[-1].reshape(-1, 2)).argmin(axis=1)) > 0.95
    assert spearmanr(pdist(points[:300]), pdist(np.column_stack(np.divmod(units, 64)))).statistic > 0.9


def test_gaze_relevance_is_added_to_the_clicks_plus_or_minus_one():
    values = impulses(np.array([True, True, False, False]), np.array([0.25, np.nan, 0.75, np.nan]))
    assert values.tolist() == [1.25, 1, -0.25, -1]


def test_the_first_page_is_random_and_follows_the_seed():
    pages = [one_tag_ranker(seed).top(8).items.tolist() for seed in (0, 0, 1)]
    assert pages[0] == pages[1] != pages[2]


def test_images_like_the_clicked_come_next_although_most_maps_are_noise():
    ranker = one_tag_ranker(useless=4)
    ranker.learn(verdicts(range(18), CLUSTERS[:18] != 2))
    top = ranker.top(16)
    assert np.mean(CLUSTERS[top.items] == 2) >= 0.75
    assert top.items.min() >= 18
    assert top.probabilities == pytest.approx(ranker.probabilities(top.items, top.tags))


def test_confirming_alone_leads_away_from_the_confirmed():
    ranker = one_tag_ranker()
    ranker.learn(verdicts([0, 3, 6, 1, 4, 7], [True] * 6))
    assert np.mean(CLUSTERS[ranker.top(16).items] == 2) >= 0.75


@pytest.mark.parametrize("stared_at", [0, 1])
def test_gaze_decides_between_two_clicked_clusters(stared_at):
    ranker, items = one_tag_ranker(), np.flatnonzero(CLUSTERS != 2)[:20]
    ranker.learn(verdicts(items, [False] * 20, gaze=1.0 * (CLUSTERS[items] == stared_at)))
    assert (CLUSTERS[ranker.top(8).items] == stared_at).all()


def test_missing_cards_go_to_images_like_those_that_lacked_the_tag():
    ranker = PicsomRanker(csr_array(np.tile([False, True, True], (120, 1))), evidence())
    ranker.learn(verdicts(range(12), CLUSTERS[:12] == 1))
    assert (CLUSTERS[ranker.top(16, tag=0).items] == 1).all()
    assert len(ranker.top(1000).items) == 3 * 120 - 12


def test_suggestions_are_the_tags_of_neighbours_on_the_maps():
    tags = CLUSTERS.copy()
    tags[:3] = [1, 2, 0]
    ranker = PicsomRanker(csr_array(np.eye(3, dtype=bool)[tags]), evidence())
    assert ranker.suggest(np.arange(3), 1) == [[0], [1], [2]]


def test_without_features_every_open_card_still_comes_once():
    ranker = one_tag_ranker(ready=False)
    ranker.learn(verdicts([5], [False]))
    assert sorted(ranker.top(500).items) == [item for item in range(120) if item != 5]
    assert ranker.suggest(np.array([0]), 3) == [[]]


def test_a_review_finds_the_blue_images_tagged_red_with_no_model(tmp_path):
    rng = np.random.default_rng(0)
    blue = {f"{n}.png": n % 2 == 1 for n in range(40)}
    for file, is_blue in blue.items():
        pixels = rng.integers(60, size=(40, 40, 3)) + np.roll([180, 0, 0], 2 * is_blue)
        Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / file)
    tags = dict.fromkeys(blue, ("red",))
    with relook.open(tags, ":memory:", images=tmp_path, encoder="no/such-model") as project:
        review = project.review(page_size=8, ranker="picsom")
        page = review.next_page()
        review.submit(page, {card.item: ["blue"] for card in page.cards if blue[card.item]})
        assert all(blue[card.item] for card in review.next_page().cards)
