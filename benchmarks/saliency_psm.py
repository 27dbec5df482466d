"""The paper's Table I on its own fixations, for the methods that need no image."""

from benchmarks.saliency_reconstructions import GaussianProcess
from benchmarks.saliency_studies import at_random, informative, print_scores, psm_fold, run_parts
from relook.saliency.evaluation import Entry
from relook.saliency.methods import METHODS


def papers_methods(fold):
    """The paper's selection needs the images, so its methods get random ones."""
    trial = psm_fold(fold)
    methods = {"CoMOGP (reconstruction)": GaussianProcess()}
    methods |= {name: METHODS[name] for name in ("similarity", "tensor")}
    entries = [Entry("panel", "centre bias", trial.centre_bias), trial.universal_entries("panel")[0]]
    images = at_random(trial, 100)
    return trial.score(entries + [trial.calibrated("panel", *method, images) for method in methods.items()])


def own_methods(fold):
    trial = psm_fold(fold)
    chosen = informative(trial, "panel", at_random(trial, 300), 100)
    entries = [
        trial.universal_entries("panel")[1],
        trial.calibrated("panel", "tensor-residual", METHODS["tensor-residual"], at_random(trial, 100)),
    ]
    entries += [
        trial.calibrated("panel", f"likelihood, {n}", METHODS["likelihood"], chosen[:n]) for n in (10, 100)
    ]
    return trial.score(entries)


if __name__ == "__main__":
    print_scores(run_parts("psm", {"paper": papers_methods, "own": own_methods}), "panel")
