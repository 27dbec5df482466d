"""Relook's metrics against pysaliency's, on random maps with ties, zeros and negative values."""

import sys
from unittest.mock import MagicMock

import numpy as np

from benchmarks.common import print_table
from relook.saliency import metrics

# pysaliency predates NumPy 2, and imports pkg_resources for MATLAB models that are not used here.
np.trapz = np.trapezoid
sys.modules["pkg_resources"] = MagicMock()


def differences(random):
    import pysaliency as peer

    predicted, truth = random.normal(0.5, 1, (36, 64)).round(1), random.random((36, 64)).round(1) ** 4
    density, baseline = (values / values.sum() for values in random.random((2, 36, 64)))
    points = random.integers(0, (64, 36), (20, 2))
    x, y = points.T
    stimuli = peer.Stimuli([np.zeros((36, 64))])
    fixations = peer.Fixations.create_without_history(x, y, np.zeros(20, int))

    def model(kind, method, values):
        return type("Fixed", (kind,), {method: lambda self, stimulus: values.copy()})()

    as_map = model(peer.SaliencyMapModel, "_saliency_map", predicted)
    ours, theirs = (model(peer.Model, "_log_density", np.log(values)) for values in (density, baseline))
    pairs = {
        "KL": (metrics.kl(predicted, truth), peer.metrics.MIT_KLDiv(predicted, truth)),
        "CC": (metrics.cc(predicted, truth), peer.metrics.CC(predicted, truth)),
        "SIM": (metrics.sim(predicted, truth), peer.metrics.SIM(predicted, truth)),
        "NSS": (metrics.nss(predicted, points), as_map.NSS(stimuli, fixations)),
        "AUC": (metrics.auc(predicted, points), as_map.AUC(stimuli, fixations, nonfixations="uniform")),
        "IG": (
            metrics.information_gain(density, baseline, points),
            ours.information_gain(stimuli, fixations, theirs),
        ),
    }
    return {name: abs(a - b) for name, (a, b) in pairs.items()}


if __name__ == "__main__":
    found = [differences(np.random.default_rng(seed)) for seed in range(20)]
    print_table(
        ["", *found[0]],
        [["largest difference", *(f"{max(f[name] for f in found):.0e}" for name in found[0])]],
    )
