import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from relook.saliency import metrics
from relook.saliency.scoring import Row


@given(st.integers(0, 999))
def test_metrics_agree_with_scipy_and_scikit_learn(seed):
    random = np.random.default_rng(seed)
    predicted, truth = random.integers(1, 9, (2, 6, 7)).astype(float)
    points = random.integers(0, (7, 6), (10, 2))
    at = points[:, 1], points[:, 0]
    area = roc_auc_score([1] * 10 + [0] * 42, np.r_[predicted[at], predicted.ravel()])
    assert metrics.kl(predicted, truth) == pytest.approx(stats.entropy(truth.ravel(), predicted.ravel()))
    assert metrics.cc(predicted, truth) == pytest.approx(stats.pearsonr(predicted.ravel(), truth.ravel())[0])
    assert metrics.nss(predicted, points) == pytest.approx(stats.zscore(predicted, axis=None)[at].mean())
    assert metrics.auc(predicted, points) == pytest.approx(area)


def test_worked_examples():
    predicted, even, left = np.array([[2.0, 1, 1, 0]]), np.ones((1, 4)), np.array([[0, 0]])
    assert metrics.sim(predicted, even) == pytest.approx(0.75)
    assert metrics.information_gain(predicted, even, left) == pytest.approx(1)
    assert metrics.sim(predicted - 5, predicted) == pytest.approx(1)
    assert (metrics.cc(even, predicted), metrics.nss(even, left), metrics.auc(even, left)) == (0, 0, 0.5)


def test_intervals_count_people_and_not_their_many_viewings():
    effects = np.random.default_rng(0).normal(size=30)
    viewings = [(f"p{person}", f"i{image}") for person in range(30) for image in range(50)]
    low, high = Row("cold", "m", viewings, [9] * 1500, np.repeat(effects, 300).reshape(-1, 6)).intervals()[
        :, 0
    ]
    assert high - low == pytest.approx(2 * 1.96 * stats.sem(effects), rel=0.15)
