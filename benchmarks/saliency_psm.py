"""The paper's Table I on its own fixations, for the methods that need no image."""

import numpy as np

from benchmarks.saliency_reconstructions import GaussianProcess
from benchmarks.saliency_studies import over_folds, print_scores, psm_fold
from relook.saliency import likelihood, selection
from relook.saliency.evaluation import Entry
from relook.saliency.methods import METHODS


def score(fold):
    trial = psm_fold(fold)
    pool = np.random.default_rng(fold).permutation(trial.split.training)
    candidates = pool[:300]
    informations = [likelihood.information(trial.scene("panel", i), trial.split.members) for i in candidates]
    informative = candidates[selection.most_informative(informations, trial.prior, 100)]
    methods = {"CoMOGP (reconstruction)": GaussianProcess()}
    methods |= {name: METHODS[name] for name in ("similarity", "tensor", "tensor-residual")}
    entries = [Entry("panel", "centre bias", trial.centre_bias), *trial.universal_entries("panel")]
    # The paper's selection needs the images, so its methods get random ones.
    entries += [trial.calibrated("panel", label, method, pool[:100]) for label, method in methods.items()]
    for n in (10, 100):
        entries.append(
            trial.calibrated("panel", f"likelihood, {n} images", METHODS["likelihood"], informative[:n])
        )
    return trial.score(entries)


if __name__ == "__main__":
    print_scores(over_folds("psm-table", score), "panel")
