import csv
from collections import Counter

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.stats import rankdata

from relook.core.errors import RelookError
from relook.gaze import Fixations, RelevanceModel, gaze_features, read_viewings

RECTS = [(100 * item, 0, 100, 100) for item in range(4)]


def looks(items, lengths_ms):
    end_ms = np.cumsum(lengths_ms)
    x = 100 * np.array(items) + 50
    return gaze_features(Fixations.of(end_ms - lengths_ms, end_ms, x, np.full(len(x), 50)), RECTS)


def returners(count, seed):
    """Pages on which the wanted item gets a short second glance, and dwell time says next to nothing."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        order = rng.permutation(4)
        wanted = order[rng.integers(3)]
        yield looks([*order, wanted], [*rng.uniform(200, 1500, 4), 20]), np.arange(4) == wanted


def hits(model):
    return np.mean([labels[model.predict(features).argmax()] for features, labels in returners(100, seed=9)])


def test_an_untrained_model_orders_items_by_dwell_time_within_zero_and_one():
    relevance = RelevanceModel().predict(looks([2, 0, 1, 0], [900, 100, 350, 300]))
    assert np.argsort(relevance).tolist() == [3, 1, 0, 2]
    assert relevance.min() > 0 and relevance.max() < 1


def test_a_page_without_gaze_is_low_throughout_and_teaches_nothing():
    model, features = RelevanceModel(), np.zeros((4, 19))
    model.learn(features, [True, False, False, False])
    assert (model.predict(features) < 0.05).all()
    np.testing.assert_array_equal(model.weights, RelevanceModel().weights)


def test_refitting_on_clicks_learns_what_dwell_time_misses():
    model = RelevanceModel()
    for features, clicked in returners(40, seed=0):
        model.learn(features, clicked)
    assert hits(RelevanceModel()) < 0.4 and hits(model) > 0.9


def test_training_is_calibrated_and_survives_saving(tmp_path):
    pages = list(returners(200, seed=0))
    model = RelevanceModel.train(pages)
    model.save(tmp_path / "model.safetensors")
    loaded = RelevanceModel.load(tmp_path / "model.safetensors")
    assert hits(loaded) > 0.95
    assert np.mean([loaded.predict(features) for features, _ in pages]) == pytest.approx(0.25, abs=0.01)
    np.testing.assert_array_equal(loaded.weights, model.weights)


def test_training_needs_both_kinds_of_item():
    with pytest.raises(RelookError, match="both relevant and other"):
        RelevanceModel.train([(looks([0], [200]), np.zeros(4))])


@pytest.mark.parametrize(
    ("about", "message"),
    [
        (None, "not a gaze relevance model"),
        ({"kind": "relook-gaze-relevance", "version": "2"}, "later Relook"),
    ],
)
def test_another_kind_of_model_is_refused(tmp_path, about, message):
    save_file({"weights": np.zeros(20)}, tmp_path / "other", about)
    with pytest.raises(RelookError, match=message):
        RelevanceModel.load(tmp_path / "other")


@pytest.mark.parametrize("study", ["pictures4_click", "webcam6"])
def test_in_real_studies_an_untrained_model_ranks_as_summed_durations_do(data, study):
    folder, dwell_ms = data / "gaze" / "relevance" / study, Counter()
    for row in csv.DictReader((folder / "fixations.csv").read_text().splitlines()):
        dwell_ms[row["observer"], row["trial"], row["item"]] += float(row["duration_ms"])
    for viewing in read_viewings(folder / "fixations.csv", folder / "items.csv"):
        expected = [dwell_ms[viewing.observer, viewing.trial, item] for item in viewing.items]
        found = RelevanceModel().predict(viewing.features()).round(9)
        np.testing.assert_array_equal(rankdata(found), rankdata(expected))
