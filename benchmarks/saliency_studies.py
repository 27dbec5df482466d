"""What the saliency benchmarks share: OSIE and PSM as trials, and their tables."""

import argparse
import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial, reduce
from itertools import product
from operator import add
from pathlib import Path

import numpy as np

from benchmarks.common import DATA, print_table
from relook import saliency
from relook.loading.files import cache_folder
from relook.saliency import grids, likelihood, selection
from relook.saliency.checks import inside
from relook.saliency.detector import Detector
from relook.saliency.evaluation import Trial
from relook.saliency.pictures import all_pictures
from relook.saliency.prior import learn_prior
from relook.saliency.scene import Frame, Scene
from relook.saliency.scoring import METRICS, Row, centre_bias
from relook.saliency.splits import Split, thirds

SEED = 5
OSIE_DEGREE_PX = 24
PSM_FRAME = Frame((1920, 1080), 50, (36, 64))
FIGURES = Path(__file__).parents[1] / "docs" / "benchmarks"
_DETECTOR = Detector()


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("--folds", type=int, default=3)
    parser.add_argument("--part", help="of a table, only the paper's methods (paper) or Relook's (own)")
    parser.add_argument("--reuse", action="store_true", help="take the cohorts and scores of the last run")
    return parser.parse_known_args()[0]


@cache
def osie() -> tuple[saliency.Fixations, dict]:
    return saliency.read_fixations(DATA / "osie" / "fixations.csv"), all_pictures(DATA / "osie" / "images")


@cache
def psm() -> saliency.Fixations:
    fixations = saliency.read_fixations(DATA / "psm" / "fixations.csv.gz")
    return fixations[inside(fixations.xy, PSM_FRAME.size)]


def osie_fold(fold: int) -> Trial:
    """A cohort trained on 10 people and 467 images, and the trial on the other 5 and 233."""
    fixations, pictures = osie()
    split = thirds(fixations.observers, fixations.images, SEED)[fold]
    path = cache_folder("benchmarks") / f"osie-{fold}.safetensors"
    if not (options().reuse and path.exists()):
        known = fixations.among(split.members, split.training)
        saliency.train(known, pictures, pixels_per_degree=OSIE_DEGREE_PX).save(path)
    cohort = saliency.load_cohort(path)
    scene = cache(lambda name: cohort.scene(pictures[name], OSIE_DEGREE_PX))
    return Trial(split, fixations.by_image(), scene, cohort.prior)


def psm_fold(fold: int) -> Trial:
    """The paper's 20 and 10 people, 1,100 and 500 images. With no images, a cold map is the centre bias."""
    fixations = psm()
    third = thirds(fixations.observers, fixations.images, SEED)[fold]
    random = np.random.default_rng(SEED)
    test = random.permutation(third.test).tolist()
    split = Split(third.members, third.people, (third.training + test[500:])[:1100], test[:500])
    known = fixations.among(split.members, split.training)
    usual = grids.normalised(grids.resize(centre_bias(known.xy / PSM_FRAME.size), PSM_FRAME.shape))
    blind = Scene(PSM_FRAME, usual)
    prior = learn_prior([(blind, looks) for looks in known.by_image().values()])
    return Trial(split, fixations.by_image(), lambda _: blind, prior)


def kept(name: str, work: Callable[[], object]) -> object:
    """The work's result, by way of JSON, so that `--reuse` can print it again."""
    path = cache_folder("benchmarks") / f"{name}.json"
    if not (options().reuse and path.exists()):
        path.write_text(json.dumps(work(), default=vars))
    return json.loads(path.read_text())


def run_parts(study: str, parts: Mapping[str, Callable[[int], list[Row]]]) -> dict[tuple[str, str], Row]:
    """Rows by setting and method, with the folds' scores joined."""
    found: dict[tuple[str, str], list[Row]] = {}
    for (name, work), fold in product(parts.items(), range(options().folds)):
        if options().part in (None, name):
            for fields in kept(f"{study}-{name}-{fold}", partial(work, fold)):
                found.setdefault((fields["setting"], fields["method"]), []).append(Row(**fields))
    return {key: reduce(add, rows) for key, rows in found.items()}


def at_random(trial: Trial, count: int, seed: int = 0) -> list[str]:
    return np.random.default_rng(seed).permutation(trial.split.training)[:count].tolist()


def informative(trial: Trial, setting: str, pool: Sequence[str], count: int) -> list[str]:
    """What the default `select` picks."""
    members = trial.split.members if setting == "panel" else []
    informations = [likelihood.information(trial.scene(setting, name).fresh(), members) for name in pool]
    return [
        pool[index]
        for index in selection.most_informative(informations, trial.prior.usual(len(members)), count)
    ]


@cache
def objects(image: str) -> np.ndarray:
    return _DETECTOR(osie()[1][image])


def adaptive(trial: Trial, setting: str, count: int) -> list[str]:
    """What the paper's selection picks."""
    pool = trial.split.training
    variances = [
        selection.scene_variances(trial.scene(setting, name).fresh(), objects(name)) for name in pool
    ]
    return [pool[index] for index in selection.most_objects(variances, count)]


def print_scores(rows: dict[tuple[str, str], Row], setting: str) -> None:
    """Each method's means, its gain over the universal map with a 95% interval, and the same swapped."""

    def gain(method: str) -> str:
        if method == "universal" or not {(setting, method), (setting, "universal")} <= rows.keys():
            return ""
        difference = (rows[setting, method] - rows[setting, "universal"]).summary()["IG"]
        return "{mean:+.3f} [{low:+.2f}, {high:+.2f}]".format(**difference)

    methods = [method for where, method in rows if where == setting and not method.endswith("swapped")]
    print_table(
        [setting, *METRICS, "IG over universal", "swapped"],
        [
            [m, *(f"{v:.3f}" for v in rows[setting, m].means()), gain(m), gain(f"{m}, swapped")]
            for m in methods
        ],
    )
