import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import fixations as lund
from relook.gaze import FixationDetector, Fixations, Samples, Thresholds, detect_fixations

PLACES = np.array([(200, 200), (700, 250), (650, 600), (720, 620), (100, 500)])


def scanpath(rate_hz, noise_px=0.0, seed=0, rest_ms=400):
    """A rest at each of PLACES, with 40 ms saccades between them."""
    knots_ms = np.cumsum([0, *[rest_ms, 40] * len(PLACES)])[:-1]
    t_ms = np.arange(0, knots_ms[-1], 1000 / rate_hz)
    noise = np.random.default_rng(seed).normal(0, noise_px, (2, len(t_ms)))
    path = [np.interp(t_ms, knots_ms, np.repeat(axis, 2)) for axis in PLACES.T]
    return Samples.of(t_ms, *(path + noise))


def lose(samples, rows):
    return Samples.of(samples.t_ms, np.where(rows, np.nan, samples.x), np.where(rows, np.nan, samples.y))


@pytest.mark.parametrize("rate_hz", [20, 30, 60, 120, 250, 500, 1000, 2000])
@pytest.mark.parametrize("noise_px", [0, 1, 6])
def test_every_rest_is_found_at_any_rate_and_the_last_is_kept(rate_hz, noise_px):
    samples = scanpath(rate_hz, noise_px)
    found = detect_fixations(samples)
    np.testing.assert_allclose(np.column_stack([found.x, found.y]), PLACES, atol=1.5 + noise_px)
    slack_ms = 1000 / rate_hz + 25
    np.testing.assert_allclose(found.start_ms, 440 * np.arange(5), atol=slack_ms + Thresholds.wobble_ms)
    np.testing.assert_allclose(found.end_ms, 440 * np.arange(5) + 400, atol=slack_ms)


def test_a_webcam_with_a_degree_of_noise_still_tells_far_places_apart():
    found = detect_fixations(scanpath(25, noise_px=35, rest_ms=800))
    np.testing.assert_allclose(found.x, [200, 700, 685, 100], atol=35)


def test_a_blink_ends_a_fixation_and_a_short_loss_does_not():
    samples = scanpath(500, 1)
    blink, flicker = ((samples.t_ms > a) & (samples.t_ms < b) for a, b in ((120, 280), (600, 640)))
    found = detect_fixations(lose(samples, blink | flicker))
    np.testing.assert_allclose(found.x, [200, 200, 700, 650, 720, 100], atol=1)


def test_a_third_of_samples_lost_at_random_changes_nothing():
    samples = scanpath(120, 2)
    found = detect_fixations(lose(samples, np.random.default_rng(0).random(len(samples)) < 0.3))
    np.testing.assert_allclose(found.x, PLACES[:, 0], atol=3)


def test_a_stray_sample_neither_splits_nor_moves_a_fixation():
    samples = scanpath(60)
    samples.x[10] = 1500
    np.testing.assert_allclose(detect_fixations(samples).x, PLACES[:, 0], atol=1)


def test_a_slow_glide_is_not_one_fixation():
    t_ms = np.arange(0, 2000, 4)
    found = detect_fixations(Samples.of(t_ms, 100 + 0.3 * t_ms, np.full(500, 300)))
    assert (0.3 * found.duration_ms <= 2.2 * 35).all()


@given(st.sampled_from([30, 250, 1000]), st.integers(1, 400))
def test_batches_of_any_size_give_the_stored_result(rate_hz, size):
    samples, detector = scanpath(rate_hz, 0.3), FixationDetector()
    size = max(size, rate_hz // 50)
    live = [detector.feed(samples[first : first + size]) for first in range(0, len(samples), size)]
    live, stored = Fixations.join([*live, detector.flush()]), detect_fixations(samples)
    np.testing.assert_allclose(
        [live.start_ms, live.end_ms, live.x], [stored.start_ms, stored.end_ms, stored.x]
    )


def test_the_fixation_in_progress_is_pending():
    detector = FixationDetector()
    ended = detector.feed(scanpath(250)[:190])
    assert (ended.x.round().tolist(), detector.pending().x.round().tolist()) == ([200], [700])


def test_a_restarted_clock_starts_afresh_and_a_late_sample_is_dropped():
    samples = scanpath(250)
    late = Samples.of([samples.t_ms[40]], [999], [999])
    found = detect_fixations(Samples.join([samples[:50], late, samples[50:], samples]))
    np.testing.assert_allclose(found.x, np.tile(PLACES[:, 0], 2), atol=1)


def test_an_endless_stare_is_given_out_in_pieces():
    detector, lengths_ms = FixationDetector(), []
    for second in range(0, 200, 5):
        t_ms = 1000 * second + np.arange(0, 5000, 10)
        lengths_ms += detector.feed(Samples.of(t_ms, np.full(500, 9), np.full(500, 9))).duration_ms.tolist()
    assert sum(lengths_ms) > 160_000 and max(lengths_ms) < 40_000


anything = st.floats(-1e4, 1e4) | st.just(np.nan)


@given(st.lists(st.tuples(st.integers(0, 900), anything, anything | st.just(5.0)), max_size=60))
def test_any_samples_give_ordered_fixations_with_real_positions(rows):
    found = detect_fixations(Samples.of(*np.array(sorted(rows), float).reshape(-1, 3).T))
    assert np.isfinite([found.x, found.y]).all()
    assert (found.duration_ms >= 0).all() and (found.start_ms[1:] >= found.end_ms[:-1]).all()


def test_agreement_with_lund_2013s_experts_is_at_least_point_eight(data):
    assert lund.kappa(sum(map(lund.ours, lund.lund_trials()))).mean() >= 0.80


@pytest.mark.parametrize(("rate_hz", "noise_deg"), [(125, 0), (125, 0.1), (62, 0)])
def test_a_slower_or_noisier_tracker_still_agrees_with_the_experts(data, rate_hz, noise_deg):
    trials = [lund.degraded(trial, rate_hz, noise_deg) for trial in lund.fast(lund.lund_trials())]
    assert lund.kappa(sum(map(lund.ours, trials))).mean() >= 0.76


def test_a_fixations_pupil_is_the_mean_of_those_known():
    found = detect_fixations(Samples.of(range(0, 100, 20), [5] * 5, [5] * 5, [2, np.nan, 3, 3, 8]))
    assert found.pupil.tolist() == [4]
