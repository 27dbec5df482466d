"""Methods that the paper compares with, reconstructed from its short descriptions: not the authors' own."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from relook.saliency import grids, metrics
from relook.saliency.evaluation import Entry, Trial
from relook.saliency.methods import Similarity
from relook.saliency.selection import box_cells

PATCHES = (12, 16)


def _unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


class SimilarImages:
    """Baseline 1: the person's own maps of the calibration images that look most like this one."""

    blurred = True

    def fit(self, seen, members, prior):
        looks = np.array([scene.content.mean(axis=(1, 2)) for scene, _ in seen])
        maps = np.array([scene.frame.true_map(xy) for scene, xy in seen])
        return {"mean": looks.mean(axis=0), "looks": _unit(looks - looks.mean(axis=0)), "maps": maps}

    def predict(self, scene, weights, members, prior):
        alike = weights["looks"] @ _unit(scene.content.mean(axis=(1, 2)) - weights["mean"])
        return grids.as_density(np.tensordot(np.exp(3 * alike), weights["maps"], 1))


class SimilarPatches:
    """Baseline 2: at each patch, how much the person looked at like patches in like places."""

    blurred = True

    def _keys(self, scene):
        looks = _unit(grids.resize(scene.content, PATCHES).reshape(len(scene.content), -1).T)
        return np.column_stack([3 * looks, *(axis.ravel() for axis in grids.coordinates(PATCHES))])

    def fit(self, seen, members, prior):
        keys = np.concatenate([self._keys(scene) for scene, _ in seen])
        values = np.concatenate([grids.resize(s.frame.true_map(xy), PATCHES).ravel() for s, xy in seen])
        return {"keys": keys[::3].copy(), "values": values[::3].copy()}

    def predict(self, scene, weights, members, prior):
        keys = weights["keys"]
        closeness = np.exp(self._keys(scene) @ keys.T - (keys**2).sum(axis=1) / 2)
        guess = (closeness @ weights["values"] / closeness.sum(axis=1)).reshape(PATCHES)
        return grids.as_density(grids.resize(guess, scene.frame.shape))


class GaussianProcess:
    """CoMOGP: a multi-output Gaussian process from the members' stacked maps to the person's.

    Both are reduced by principal components. Its prior mean is the members' mean map, and its noise is the
    one with the least leave-one-out error.
    """

    blurred = True

    def _stacked(self, scene, members):
        return grids.resize(scene.member_maps(members), (18, 24)).ravel()

    def fit(self, seen, members, prior):
        inputs = np.array([self._stacked(scene, members) for scene, _ in seen])
        outputs = np.array([(s.frame.true_map(xy) - s.mean_member).ravel() for s, xy in seen])
        axes, bases = (np.linalg.svd(values, full_matrices=False)[2][:30] for values in (inputs, outputs))
        points, targets = inputs @ axes.T, outputs @ bases.T
        width = np.median(cdist(points, points, "sqeuclidean"))
        kernel = np.exp(-cdist(points, points, "sqeuclidean") / width)
        inverses = [np.linalg.inv(kernel + noise * np.eye(len(seen))) for noise in (0.3, 1, 3, 10, 30, 100)]
        best = min(
            inverses, key=lambda inverse: ((inverse @ targets / inverse.diagonal()[:, None]) ** 2).sum()
        )
        return {"axes": axes, "points": points, "width": width, "maps": best @ targets @ bases}

    def predict(self, scene, weights, members, prior):
        point = weights["axes"] @ self._stacked(scene, members)
        kernel = np.exp(-((weights["points"] - point) ** 2).sum(axis=1) / weights["width"])
        return grids.as_density(scene.mean_member + (kernel @ weights["maps"]).reshape(scene.frame.shape))


def object_similarity(trial: Trial, setting: str, images: Sequence[str], objects: Callable) -> Entry:
    """OGS: within each detected object, members weigh by how like the person they looked at its category."""
    members, scenes = trial.split.members, {image: trial.scene(setting, image) for image in images}

    def fit(person):
        seen = {i: (scenes[i], trial.viewings[i][person]) for i in images if person in trial.viewings[i]}
        alike = defaultdict(list)
        for image, (scene, xy) in seen.items():
            maps, truth = scene.member_maps(members), scene.frame.true_map(xy)
            for category, *corners in objects(image):
                box = box_cells(corners, truth.shape)
                alike[category].append([metrics.cc(member[box], truth[box]) for member in maps])
        overall = Similarity().fit(list(seen.values()), members, trial.prior)["shares"]
        # Three objects' worth of the overall weights steady a category that was seldom seen.
        sums = {
            kind: np.clip(rows, 0, 1).sum(axis=0) + 3 * overall / overall.max()
            for kind, rows in alike.items()
        }
        return overall, {kind: shares / shares.sum() for kind, shares in sums.items()}

    def predict(overall, by_category, image, scene):
        maps = scene.member_maps(members)
        mixed = np.tensordot(overall, maps, 1)
        for category, *corners in sorted(
            objects(image).tolist(), key=lambda o: -(o[3] - o[1]) * (o[4] - o[2])
        ):
            box = box_cells(corners, mixed.shape)
            mixed[box] = np.tensordot(by_category.get(category, overall), maps[:, *box], 1)
        return grids.as_density(mixed)

    return Entry(
        setting, "OGS (reconstruction)", {p: partial(predict, *fit(p)) for p in trial.split.people}, True
    )
