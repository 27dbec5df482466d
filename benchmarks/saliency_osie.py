"""The paper's Table I on OSIE with its whole pipeline, its selection against a random one, and its Figure 2."""

from functools import cache

import numpy as np
from matplotlib.figure import Figure

from benchmarks.saliency_reconstructions import (
    GaussianProcess,
    SimilarImages,
    SimilarPatches,
    object_similarity,
)
from benchmarks.saliency_studies import FIGURES, osie, osie_fold, over_folds, print_scores
from relook.saliency import likelihood, selection
from relook.saliency.detector import Detector
from relook.saliency.evaluation import classic_entries
from relook.saliency.methods import METHODS


def score(fold):
    _, pictures = osie()
    _, trial = osie_fold(fold)
    detector, pool = Detector(), trial.split.training
    objects = cache(lambda name: detector(pictures[name]))
    entries = classic_entries(pictures)
    for setting in ("cold", "panel"):
        members = trial.split.members if setting == "panel" else []
        variances, informations = [], []
        for name in pool:
            scene = trial.scene(setting, name).fresh()
            variances.append(selection.scene_variances(scene, objects(name)))
            informations.append(likelihood.information(scene, members))
        adaptive = [pool[i] for i in selection.most_objects(variances, 100)]
        informative = [pool[i] for i in selection.most_informative(informations, trial.prior, 100)]
        at_random = np.random.default_rng(fold).permutation(pool)[:100]
        methods = {"CoMOGP (reconstruction)": GaussianProcess()}
        if setting == "cold":
            methods["Baseline 1 (reconstruction)"] = SimilarImages()
            methods["Baseline 2 (reconstruction)"] = SimilarPatches()
        methods |= {name: METHODS[name] for name in ("similarity", "tensor", "tensor-residual")}
        entries += [*trial.universal_entries(setting), object_similarity(trial, setting, adaptive, objects)]
        entries += [trial.calibrated(setting, label, method, adaptive) for label, method in methods.items()]
        if setting == "panel":
            entries.append(trial.calibrated(setting, "tensor, random images", METHODS["tensor"], at_random))
        for n in (10, 100):
            entries.append(
                trial.calibrated(setting, f"likelihood, {n} images", METHODS["likelihood"], informative[:n])
            )
    if fold == 0:
        draw(trial, [entry for entry in entries if entry.setting == "cold"])
    return trial.score(entries)


def draw(trial, entries):
    """The first three test images, each for another person. The images themselves are not ours to show."""
    shown = ["gbvs", "universal", "similarity", "tensor", "tensor-residual", "likelihood, 10 images"]
    by_name = {entry.method: entry for entry in entries}
    figure = Figure((10.5, 3.7), dpi=80, layout="constrained")
    for axes, image, person in zip(figure.subplots(3, 7), trial.split.test, trial.split.people, strict=False):
        scene = trial.scene("cold", image)
        maps = [scene.frame.true_map(trial.viewings[image][person])]
        for entry in map(by_name.get, shown):
            predictor = entry.predictors if callable(entry.predictors) else entry.predictors[person]
            maps.append(
                predictor(image, scene) if entry.blurred else scene.frame.blur(predictor(image, scene))
            )
        for axis, values, title in zip(axes, maps, ["the person's own", *shown], strict=True):
            axis.imshow(values, interpolation="bilinear")
            axis.set(xticks=[], yticks=[])
            axis.set_title(title if image == trial.split.test[0] else "", fontsize=10)
        axes[0].set_ylabel(f"{person}, {image}", fontsize=9)
    figure.savefig(FIGURES / "saliency-maps.jpg")


if __name__ == "__main__":
    rows = over_folds("osie-table", score)
    print_scores(rows, "cold")
    print_scores(rows, "panel")
