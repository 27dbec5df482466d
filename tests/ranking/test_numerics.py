from collections import Counter
from itertools import islice

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.neighbors import NearestNeighbors

from relook.ranking import experts, pairs, scales, trust
from relook.ranking.experts import Expert, Experts
from relook.ranking.neighbours import Neighbours, unit
from relook.ranking.pairs import Pairs, WholeRows
from relook.ranking.random_order import shuffled
from tests.ranking.worlds import world


def taught(made):
    targets = csr_array(made.given, dtype=np.float32)
    built = Experts(csr_array(made.given), made.evidence, np.arange(len(made.given)), True, False)
    return built, built.taught(targets)


def test_ridge_and_centre_equal_fits_that_leave_the_item_out():
    made = world(40, 4)
    built, scores = taught(made)
    x, y = built.vectors.astype(float), made.given.astype(float)
    for item in range(40):
        rest = np.arange(40) != item
        gram = x[rest].T @ x[rest] + experts.RIDGE * np.eye(64)
        ridge = x[item] @ np.linalg.solve(gram, x[rest].T @ (y[rest] - y.mean(axis=0))) + y.mean(axis=0)
        alone = WholeRows(np.array([item]))
        assert scores[Expert.RIDGE](alone)[0] == pytest.approx(ridge, abs=1e-4)
        assert scores[Expert.CENTRE](alone)[0] == pytest.approx(unit(y[rest].T @ x[rest]) @ x[item], abs=1e-4)


@pytest.mark.parametrize("gather_above", [0, 1000])
def test_a_score_is_the_same_on_pairs_as_on_whole_rows(monkeypatch, gather_above):
    monkeypatch.setattr(pairs, "GATHER_ABOVE", gather_above)
    monkeypatch.setattr(pairs, "CELLS_A_PIECE", 500)
    built, scores = taught(world(200, 20))
    kept = Pairs(built.given, scores[Expert.RIDGE], 3)
    assert len(kept) == 200 * 4
    for score in scores.values():
        assert score(kept) == pytest.approx(score(WholeRows(slice(None)))[kept.rows, kept.tags], abs=1e-5)


def test_neighbours_agree_with_scikit_learn():
    vectors = unit(np.random.default_rng(0).normal(size=(300, 8)))
    assert (Neighbours(vectors).rows == NearestNeighbors(n_neighbors=20).fit(vectors).kneighbors()[1]).all()


def test_trust_reaches_the_optimum_that_scipy_finds(monkeypatch):
    monkeypatch.setattr(trust, "SLIP", 0.0)
    monkeypatch.setattr(trust, "SWEEPS", 100)
    rng = np.random.default_rng(0)
    values, groups = np.float32(rng.normal(size=(2, 200))), rng.integers(0, 3, 200)
    outcomes = 1.0 * (rng.random(200) < expit(2 * values[0] + groups - 1))
    design = np.vstack([values, np.eye(3)[groups].T])
    means, spreads = np.array([1, 1, 0, 0, 0]), np.array([0.5, 0.3, 0.7, 0.7, 0.7])

    def loss(weights):
        odds = weights @ design
        return (np.logaddexp(0, odds) - outcomes * odds).sum() + (
            ((weights - means) / spreads) ** 2
        ).sum() / 2

    signs = trust.Signs(values, means[:2], spreads[:2], [trust.Effect(groups, 0.7)])
    assert trust.error_odds(signs, np.arange(200), outcomes) == pytest.approx(
        minimize(loss, means).x @ design, abs=1e-3
    )


def test_scales_recover_the_lines_that_made_the_tags():
    rng = np.random.default_rng(0)
    scores, tags = rng.normal(size=40_000), np.arange(40_000) % 2
    given = rng.random(40_000) < expit(np.array([2.0, 0.5])[tags] * scores + np.array([-2.0, 1.0])[tags])
    slopes, intercepts = scales.lines(scores, tags, given, np.ones(40_000), 2)
    assert [*slopes, *intercepts] == pytest.approx([2, 0.5, -2, 1], abs=0.1)


@pytest.mark.parametrize("size", [0, 1, 7, 1024, 5000])
def test_a_shuffle_holds_everything_once(size):
    assert sorted(np.concatenate(list(shuffled(size, 3)))) == list(range(size))


def test_a_shuffle_starts_anywhere_equally_often():
    firsts = Counter(int(next(islice(shuffled(5, seed), 1))[0]) for seed in range(1000))
    assert all(160 <= firsts[value] <= 240 for value in range(5))
