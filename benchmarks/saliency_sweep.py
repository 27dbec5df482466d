"""The paper's Figure 3 on its own fixations: the tensor regression over R and lambda.

To keep its 70 settings quick, it takes 2 people, 100 test images and 12 sweeps.
"""

from dataclasses import replace

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from benchmarks.common import print_table
from benchmarks.saliency_studies import FIGURES, kept, psm_fold
from relook.saliency import grids, metrics, tensor

RANKS = range(5, 55, 5)
RIDGES = [10.0**power for power in range(-2, 5)]


def sweep():
    trial = psm_fold(0)
    split = replace(trial.split, people=trial.split.people[:2])

    def arrays(person, images):
        seen = [
            (trial.scene("panel", i), trial.viewings[i][person])
            for i in images
            if person in trial.viewings[i]
        ]
        inputs = np.array([scene.member_maps(split.members) for scene, _ in seen])
        return grids.peaked(inputs), grids.peaked(np.array([scene.frame.true_map(xy) for scene, xy in seen]))

    calibration = np.random.default_rng(0).permutation(split.training)[:100]
    people = [(arrays(person, calibration), arrays(person, split.test[:100])) for person in split.people]

    def scores(rank, ridge):
        pairs = []
        for known, (inputs, truths) in people:
            maps = tensor.apply(inputs, tensor.fit(*known, rank, ridge, max_sweeps=12))
            pairs += zip(map(grids.as_density, maps), truths, strict=True)
        return np.mean([(metrics.kl(*pair), metrics.cc(*pair)) for pair in pairs], axis=0).tolist()

    return [[scores(rank, ridge) for rank in RANKS] for ridge in RIDGES]


if __name__ == "__main__":
    found = np.array(kept("psm-sweep", sweep))
    figure = Figure((9, 3.2), dpi=80, layout="constrained")
    for axis, name, table in zip(figure.subplots(1, 2), ("KL", "CC"), found.transpose(2, 0, 1), strict=True):
        for ridge, line, colour in zip(
            RIDGES, table, colormaps["viridis"](np.linspace(0, 0.95, 7)), strict=True
        ):
            axis.plot(RANKS, line, color=colour, marker=".", label=f"{ridge:g}")
        axis.set(xlabel="R", ylabel=name)
    axis.legend(title="λ", loc="center left", bbox_to_anchor=(1, 0.5))
    figure.savefig(FIGURES / "saliency-sweep.png")
    cells = [[f"{kl:.3f} / {cc:.3f}" for kl, cc in line[[0, 4, 9]]] for line in found]
    print_table(
        ["λ", "R = 5", "R = 25", "R = 50"], [[f"{r:g}", *row] for r, row in zip(RIDGES, cells, strict=True)]
    )
