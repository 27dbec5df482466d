"""The paper's Table I on OSIE with its whole pipeline, its selection against chance, and its Figure 2."""

from dataclasses import replace

from matplotlib.figure import Figure

from benchmarks.saliency_reconstructions import (
    GaussianProcess,
    SimilarImages,
    SimilarPatches,
    object_similarity,
)
from benchmarks.saliency_studies import (
    FIGURES,
    adaptive,
    at_random,
    informative,
    objects,
    osie,
    osie_fold,
    print_scores,
    run_parts,
)
from relook.saliency.evaluation import classic_entries
from relook.saliency.methods import METHODS


def papers_methods(fold):
    trial, entries = osie_fold(fold), classic_entries(osie()[1])
    for setting in ("cold", "panel"):
        images, methods = adaptive(trial, setting, 100), {}
        if setting == "cold":
            methods["Baseline 1 (reconstruction)"] = SimilarImages()
            methods["Baseline 2 (reconstruction)"] = SimilarPatches()
        methods["CoMOGP (reconstruction)"] = GaussianProcess()
        methods |= {name: METHODS[name] for name in ("similarity", "tensor")}
        entries += [trial.universal_entries(setting)[0], object_similarity(trial, setting, images, objects)]
        entries += [trial.calibrated(setting, *method, images) for method in methods.items()]
    for name in ("similarity", "tensor"):
        entries.append(
            trial.calibrated("panel", f"{name}, random images", METHODS[name], at_random(trial, 100))
        )
    return trial.score(entries)


def own_methods(fold):
    trial, entries = osie_fold(fold), []
    for setting in ("cold", "panel"):
        chosen = informative(trial, setting, trial.split.training, 100)
        entries += [
            trial.universal_entries(setting)[1],
            trial.calibrated(
                setting, "tensor-residual", METHODS["tensor-residual"], adaptive(trial, setting, 100)
            ),
            *(
                trial.calibrated(setting, f"likelihood, {n}", METHODS["likelihood"], chosen[:n])
                for n in (10, 100)
            ),
        ]
    if fold == 0:
        draw(trial, [entry for entry in entries if entry.setting == "cold"])
    return trial.score(entries)


def draw(trial, entries):
    """The first three test images, each for another person. The images themselves are not ours to show."""
    trial = replace(trial, split=replace(trial.split, people=trial.split.people[:3]))
    images = adaptive(trial, "cold", 100)
    entries += classic_entries(osie()[1])
    entries += [trial.calibrated("cold", name, METHODS[name], images) for name in ("similarity", "tensor")]
    shown = ["gbvs", "universal", "similarity", "tensor", "tensor-residual", "likelihood, 10"]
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
    rows = run_parts("osie", {"paper": papers_methods, "own": own_methods})
    print_scores(rows, "cold")
    print_scores(rows, "panel")
