from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from relook.core.evidence import Evidence, Feedback, Vectors
from relook.ranking import judge, neighbours
from relook.ranking.default import DefaultRanker
from relook.ranking.open_cards import OpenCards
from tests.ranking.worlds import World, ready, world


@pytest.mark.parametrize(
    "made",
    [
        world(10, 2, seed=0),
        world(600, 6),
        world(400, 5, several=True),
        world(8000, 1000, wrong=0.02),
    ],
    ids=["ten images", "usual", "several tags", "a thousand tags"],
)
def test_plain_errors_come_first(made):
    top = made.ranker().top(made.errors.sum())
    assert made.errors.sum() > 0
    assert made.errors[top.items, top.tags].mean() >= 0.9


def test_the_first_suggestion_is_the_right_tag():
    made = world(600, 30)
    items = np.flatnonzero(made.errors.any(axis=1))
    assert made.ranker().suggest(items, 1) == [[tag] for tag in made.right[items].argmax(axis=1)]


def test_with_one_tag_its_name_says_which_half_is_wrong():
    made = world(80, 2, named=True)
    alone = World(
        made.right[:, :1], np.ones((80, 1), bool), replace(made.evidence, names=made.evidence.names[:1])
    )
    assert alone.errors[alone.ranker().top(40).items].sum() >= 38


def test_with_one_tag_and_no_name_the_first_decisions_say_it():
    made = world(80, 2)
    assert World(made.right[:, :1], np.ones((80, 1), bool), made.evidence).wasted_looks(8) <= 10


def test_a_tag_on_every_image_is_not_doubted():
    made = world(300, 4, several=True)
    made.given[:, 0] = made.right[:, 0] = True
    assert 0 not in made.ranker().top(12).tags


def test_vectors_of_few_dimensions_are_not_taken_for_duplicates():
    made = world(300, 3).with_evidence(looks=ready(np.random.default_rng(0).normal(size=(300, 8))))
    assert len(set(made.ranker().top(300).bundles)) >= 298


def test_half_of_a_tags_images_may_be_wrong():
    made = world(600, 6, wrong=0)
    moved = np.flatnonzero(made.right[:, 1:3].any(axis=1))[:100]
    made.given[moved] = np.eye(6, dtype=bool)[0]
    assert made.wasted_looks() <= 5


def test_a_tags_only_example_is_not_taken_for_a_plain_error():
    made = world(600, 7)
    kept = np.flatnonzero(~(made.right | made.given)[:, 6] | (np.arange(600) == 6))
    made = World(made.right[kept], made.given[kept], Evidence(ready(made.evidence.looks.values[kept])))
    assert made.given[:, 6].sum() == 1
    assert made.wasted_looks() <= 1


@pytest.mark.parametrize("spread", [0.0, 0.1, 0.5])
def test_a_tight_cluster_of_like_mistakes_is_found(spread):
    made = world(900, 6, wrong=0.02)
    cluster = np.flatnonzero(made.right[:, 1])[:50]
    looks = made.evidence.looks.values
    looks[cluster] = looks[cluster[0]] + spread * np.random.default_rng(1).normal(size=(50, 64))
    made.given[cluster] = np.eye(6, dtype=bool)[0]
    assert made.wasted_looks() <= 24


@pytest.mark.parametrize("several", [False, True])
def test_names_help_where_looks_are_weak_and_do_no_harm_where_they_mean_nothing(several):
    made = world(500, 5, noise=4, named=True, several=several)
    blind = made.with_evidence(names=None, second=None)
    nonsense = made.with_evidence(second=ready(np.random.default_rng(1).normal(size=(500, 64))))
    assert made.wasted_looks() <= blind.wasted_looks() / 3
    assert nonsense.wasted_looks() <= nonsense.with_evidence(names=None).wasted_looks() * 1.3 + 10


def test_a_classifiers_probabilities_are_more_evidence():
    made = world(500, 5, noise=5)
    chances = 0.7 * made.right + np.random.default_rng(0).dirichlet(np.ones(5), 500) * 0.3
    assert made.with_evidence(probabilities=chances).wasted_looks() <= made.wasted_looks() / 5


def test_duplicates_that_disagree_come_early_and_together():
    made = world(600, 4, wrong=0, noise=6)
    made.evidence.looks.values[1] = made.evidence.looks.values[0]
    top = made.ranker().top(12)
    first = min(top.items.tolist().index(item) for item in (0, 1))
    assert set(top.items[first : first + 2]) == {0, 1}
    assert top.bundles[first] == top.bundles[first + 1]
    assert len(set(top.bundles)) == 11


@pytest.mark.parametrize("seen", [1, 320])
def test_probabilities_are_calibrated_at_the_start_and_near_the_end(seen):
    made = world(3000, 5, noise=3)
    ranker = made.ranker()
    top = ranker.top(seen)
    ranker.learn(made.answers(top.items, top.tags))
    rest = ranker.top(400)
    assert rest.probabilities.mean() == pytest.approx(made.errors[rest.items, rest.tags].mean(), abs=0.12)
    left = ranker.errors_left()
    assert left.low <= made.errors.sum() - made.errors[top.items, top.tags].sum() <= left.high


def test_taking_decisions_back_restores_the_order():
    made = world(300, 5, noise=3)
    ranker = made.ranker()
    before = ranker.top(30)
    ranker.learn(made.answers(before.items[:20], before.tags[:20]))
    assert not set(ranker.top(30).items) & set(before.items[:20])
    ranker.learn(Feedback())
    assert ranker.top(30).items.tolist() == before.items.tolist()


def test_a_stare_at_confirmed_cards_raises_the_doubt_on_others():
    made = world(300, 3, noise=3)
    ranker, right = made.ranker(), np.flatnonzero(~made.errors.any(axis=1))[:60]
    feedback = made.answers(right, made.given[right].argmax(axis=1))
    estimates = []
    for gaze in (0.0, 1.0):
        ranker.learn(replace(feedback, gaze=np.full(60, gaze)))
        estimates.append(ranker.errors_left().estimate)
    assert estimates[1] > estimates[0]


def test_a_tag_that_a_reviewer_made_is_suggested_for_look_alikes():
    made = world(300, 3, wrong=0)
    strangers = np.flatnonzero(made.right[:, 2])
    made.given[strangers] = np.eye(3, dtype=bool)[strangers % 2]
    made.given = made.given[:, :2]
    ranker = made.ranker()
    ranker.learn(made.answers(strangers[:3], strangers[:3] % 2))
    assert ranker.suggest(strangers[3:13], 1) == [[2]] * 10


def test_items_without_features_come_last_and_still_count_as_errors_left():
    made = world(400, 4, named=True)
    has = np.arange(400) < 200
    made = made.with_evidence(
        looks=Vectors(made.evidence.looks.values * has[:, None], has),
        second=Vectors(made.evidence.second.values, np.arange(400) < 150),
    )
    ranker = made.ranker()
    top = ranker.top(1000)
    assert has[top.items].tolist() == has.tolist()
    assert made.errors[top.items[:12], top.tags[:12]].all()
    assert ranker.errors_left().low <= made.errors.sum() <= ranker.errors_left().high
    assert set(ranker.doubtful(50)) == set(range(150, 200))


def test_a_large_collections_short_cuts_cost_little(monkeypatch):
    made = world(3000, 10, noise=2.5)
    exact = made.wasted_looks(24)
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 0)
    monkeypatch.setattr(neighbours, "CELL_SIZE", 300)
    monkeypatch.setattr(judge, "RELEARN_UP_TO", 0)
    monkeypatch.setattr(judge, "MOST_CARDS", 1000)
    assert made.wasted_looks(24) <= 1.3 * exact + 5


def test_examples_are_right_and_carry_the_tag():
    made = world(300, 3, wrong=0.3)
    examples = made.ranker().examples(1, 5)
    assert len(examples) == 5
    assert (made.right & made.given)[examples, 1].all()


@pytest.mark.filterwarnings("error")
@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(1, 12), st.integers(0, 24), st.integers(1, 3), st.integers(0, 10**6))
def test_every_open_card_is_offered_once_whatever_the_collection(items, tags, width, seed):
    rng = np.random.default_rng(seed)
    has = rng.random((items, tags)) < rng.choice([0, 0.05, 0.3, 1])
    if rng.random() < 0.5:
        has &= has.cumsum(axis=1) == 1
    looks = Vectors(rng.integers(-1, 2, (items, width)).astype(np.float16), rng.random(items) < 0.9)
    second = Vectors(rng.normal(size=(items, 4)), rng.random(items) < rng.random())
    ranker = DefaultRanker(csr_array(has), Evidence(looks, second=second, names=rng.normal(size=(tags, 4))))
    decided = np.argwhere(rng.random((items, tags + 1)) < 0.2)
    flags = rng.random((3, len(decided))) < 0.5
    feedback = Feedback(*decided.T, *flags, np.full(len(decided), np.nan), excluded=np.arange(items // 5))
    ranker.learn(feedback)
    cards = OpenCards(csr_array(has))
    cards.update(feedback)
    top = ranker.top(items * tags + 1)
    expected = np.argwhere(cards.is_open(*np.indices(has.shape)))
    assert sorted(np.column_stack([top.items, top.tags]).tolist()) == expected.tolist()
    assert ((top.probabilities >= 0) & (top.probabilities <= 1)).all()
    left = ranker.errors_left()
    assert 0 <= left.low <= left.estimate <= left.high
    assert ranker.expected_errors().sum() == pytest.approx(left.estimate, abs=1e-3)
    for item, suggested in enumerate(ranker.suggest(np.arange(items), 3)):
        assert not cards.has(np.full(len(suggested), item), np.array(suggested, int)).any()
    assert len(ranker.examples(tags, 2)) <= 2


def test_errors_left_rise_while_pages_hold_more_errors_than_were_foreseen():
    made = world(1000, 4, wrong=0)
    ranker = made.ranker()
    top = ranker.top(48)
    made.right[top.items] = np.roll(made.right[top.items], 1, axis=1)
    ranker.learn(made.answers(top.items, top.tags))
    assert ranker.errors_left().estimate > 100
