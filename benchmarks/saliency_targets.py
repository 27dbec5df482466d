"""The default methods on OSIE, over three folds: the universal map, selection, drift, and another study."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from benchmarks.common import print_table
from benchmarks.saliency_studies import (
    OSIE_DEGREE_PX,
    adaptive,
    informative,
    kept,
    options,
    osie,
    osie_fold,
    psm,
)
from relook import saliency
from relook.saliency import grids, metrics
from relook.saliency.checks import inside
from relook.saliency.methods import METHODS

DRAWS = 6


def group_scores(trial):
    """CC and KL against all 15 observers' map, at 800x600."""

    def blurred(values):
        return cv2.GaussianBlur(values, (0, 0), OSIE_DEGREE_PX, borderType=cv2.BORDER_REFLECT)

    scores = []
    for image in trial.split.test:
        x, y = np.concatenate(list(trial.viewings[image].values())).astype(int).T
        counts = np.zeros((600, 800), np.float32)
        np.add.at(counts, (y, x), 1)
        ours, truth = blurred(grids.resize(trial.scene("cold", image).universal, (600, 800))), blurred(counts)
        scores.append((metrics.cc(ours, truth), metrics.kl(ours, truth)))
    return np.mean(scores, axis=0).tolist()


def gains(trial, images):
    """Bits a fixation over the universal map: a row for each person, a column for each calibration."""
    people = trial.split.people
    predictors = trial.calibrated("cold", "", METHODS["likelihood"], images).predictors
    bits, counts = np.zeros((len(people),) * 2), np.zeros((len(people), 1))
    for image in trial.split.test:
        scene, looks = trial.scene("cold", image), trial.viewings[image]
        maps = np.array([scene.universal, *(predictors[person](image, scene) for person in people)])
        for row, person in enumerate(people):
            if person in looks:
                logs = np.log2(grids.sample(maps, scene.frame.points(looks[person])))
                bits[row] += (logs[1:] - logs[0]).sum(axis=1)
                counts[row] += len(looks[person])
    return bits / counts


def summary(tables):
    """The mean own gain, the mean swapped gain, and the worst person's own gain."""
    table = np.mean(tables, axis=0)
    return [table.diagonal().mean(), table[~np.eye(len(table), dtype=bool)].mean(), table.diagonal().min()]


def selections(trial, random):
    pool = trial.split.training
    chosen = informative(trial, "cold", pool, 100)
    sets = {f"{n} chosen": [chosen[:n]] for n in (1, 10, 20, 100)}
    sets["10 by objects"] = [adaptive(trial, "cold", 10)]
    sets |= {f"{n} random": [random.permutation(pool)[:n] for _ in range(DRAWS)] for n in (1, 10, 20)}
    return {label: summary([gains(trial, images) for images in draws]) for label, draws in sets.items()}


def offset(trial, person, images, shift=0):
    points = [trial.viewings[image][person] + shift for image in images]
    maps = [trial.scene("cold", image).universal for image in images]
    drift = saliency.find_shift(maps, points, OSIE_DEGREE_PX, [(800, 600)] * len(images))
    return np.array([drift.dx, drift.dy]), drift.clear


def with_offsets_subtracted(trial, images):
    """As `calibrate` does by default. The test images' fixations stay as the tracker reported them."""
    moves = {person: np.multiply(*offset(trial, person, images)) for person in trial.split.people}
    moved = {image: {who: xy - moves[who] for who, xy in trial.viewings[image].items()} for image in images}
    return replace(trial, viewings={**trial.viewings, **moved})


def drift_errors(trial, random):
    """In degrees: a 2-degree shift on 10 images, less the person's own offset on the other test images."""
    errors = []
    for person in trial.split.people:
        images = random.permutation([i for i in trial.split.test if person in trial.viewings[i]])
        own, _ = offset(trial, person, images[100:])
        for ten in images[:100].reshape(10, 10):
            angle = random.uniform(0, 2 * np.pi)
            shift = 2 * OSIE_DEGREE_PX * np.array([np.cos(angle), np.sin(angle)])
            (found, clear), (_, false_alarm) = offset(trial, person, ten, shift), offset(trial, person, ten)
            errors.append([np.linalg.norm(found - own - shift) / OSIE_DEGREE_PX, clear, false_alarm])
    return errors


def other_study(trial, random):
    """PSM's 30 people on the 59 images that it shares with OSIE, each by a cohort that never saw it.

    The other folds' images calibrate. Each person has their first ten fixations on each, about one viewing.
    """
    shared = psm().among(psm().observers, list(osie()[1]))
    shared = saliency.Fixations(shared.image, shared.observer, (shared.xy - (240, 0)) / 1.8)
    everything = shared[inside(shared.xy, (800, 600))].by_image()
    viewings = {image: {who: xy[:10] for who, xy in looks.items()} for image, looks in everything.items()}
    test = [image for image in viewings if image in trial.split.test]
    other = replace(trial, split=replace(trial.split, people=shared.observers, test=test), viewings=viewings)
    pool = [i for i in viewings if i not in test and len(viewings[i]) == len(shared.observers)]
    chosen = informative(trial, "cold", pool, 10)
    sets = {"10 chosen": [chosen]}
    sets |= {f"{n} random": [random.permutation(pool)[:n] for _ in range(DRAWS)] for n in (1, 10)}
    found = {label: summary([gains(other, images) for images in draws]) for label, draws in sets.items()}
    corrected = with_offsets_subtracted(other, chosen)
    return found | {"10 chosen, clear offsets subtracted": summary([gains(corrected, chosen)])}


def measure(fold):
    random, trial = np.random.default_rng(fold), osie_fold(fold)
    return {
        "group": group_scores(trial),
        "OSIE": selections(trial, random),
        "PSM": other_study(trial, random),
        "drift": drift_errors(trial, random),
    }


if __name__ == "__main__":
    folds = [kept(f"osie-targets-{fold}", partial(measure, fold)) for fold in range(options().folds)]
    group = [fold["group"] for fold in folds]
    lines = [*enumerate(group, 1), ("mean", np.mean(group, axis=0))]
    print_table(["fold", "CC", "KL"], [[name, f"{cc:.3f}", f"{kl:.3f}"] for name, (cc, kl) in lines])
    for study in ("OSIE", "PSM"):
        each = {label: np.array([fold[study][label] for fold in folds]) for label in folds[0][study]}
        means = {label: [*values[:, :2].mean(axis=0), values[:, 2].min()] for label, values in each.items()}
        rows = [[label, *(f"{value:+.3f}" for value in values)] for label, values in means.items()]
        print_table([f"{study}, images", "gain", "swapped", "worst person"], rows)
    errors, clear, false = np.concatenate([fold["drift"] for fold in folds]).T
    print_table(
        [
            "drift trials",
            "mean error",
            "90th percentile",
            "within 0.5°",
            "called clear",
            "called clear with no shift",
        ],
        [
            [
                len(errors),
                f"{errors.mean():.2f}°",
                f"{np.percentile(errors, 90):.2f}°",
                *(f"{np.mean(share):.0%}" for share in (errors <= 0.5, clear, false)),
            ]
        ],
    )
