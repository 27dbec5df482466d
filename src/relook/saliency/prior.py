"""How people differ from the universal map, learned from a cohort."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from relook.core.arrays import FloatArray
from relook.core.progress import Progress, silent
from relook.saliency import panel, traits
from relook.saliency.fixations import Looks
from relook.saliency.likelihood import Evidence, information, worth
from relook.saliency.scene import Scene

PANEL_VIEWINGS = 1200
"""How many viewings teach the prior for use with a panel. Each needs a map of its own."""
SHRINKAGE = 0.7

# How far a whole study may lie from the cohort's, as a deviation for each trait: another tracker moves and
# scatters fixations, and another viewing time, screen or starting point changes the pull of the centre.
_STUDY = {
    "shift": [0.4] * 2,
    "warp": [0.3, 0.1, 0.1, 0.1, 0.1, 0.1, 0.3, 0.1, 0.1, 0.1],
    "spread": [0.1, 0.1, 0.2, 0.3, 0.3, 0.3, 0.3],
    "surroundings": [0.1, 0.15, 0.2, 0.2],
    "centre": [0.4, 0.5, 0.8],
    "place": [0.2] * traits.GROUPS["place"],
}
_STUDY_CONTENT = 0.02


def _study_variances(count: int) -> FloatArray:
    fixed = np.concatenate([_STUDY[group] for group in traits.GROUPS])
    return np.r_[fixed, np.full(count - len(fixed), _STUDY_CONTENT)] ** 2


@dataclass(frozen=True)
class Prior:
    cold: FloatArray
    """The covariance of people's weights."""
    panel: FloatArray
    """The same, where the universal map is a panel's."""
    liking: FloatArray
    """The variance of the weight on any one panel member. Shape (1,)."""
    shares: FloatArray
    """The usual shares of the parts of a panel's map."""

    def choices(self, members: int = 0) -> list[FloatArray]:
        """Covariances from the cohort's own to that of quite another study. With `members`, for a panel."""
        study = np.diag(_study_variances(len(self.cold)))
        own = self.panel if members else self.cold
        return [block_diag(own + far * study, self.liking * np.eye(members)) for far in (0, 0.25, 1, 4)]

    def usual(self, members: int = 0) -> FloatArray:
        """The covariance to expect before any fixation is seen."""
        return self.choices(members)[1]


def learn_prior(viewed: Sequence[tuple[Scene, Looks]], progress: Progress = silent) -> Prior:
    """From each image's scene and its viewers' fixations. The network should not have seen those images."""
    members = sorted({member for _, looks in viewed for member in looks})
    shared = [(scene, looks) for scene, looks in viewed if len(looks) > 1]
    shares = np.full(panel.PARTS, 1 / panel.PARTS)
    if shared:
        some = shared[:: len(shared) // 100 + 1]
        chances = np.hstack([panel.held_out_chances(scene, looks) for scene, looks in some])
        shares = panel.mixing_shares(chances, shares, worth=100, rounds=200)
    count = traits.FIXED + len(viewed[0][0].content)
    cold = _covariance(cold_evidence(viewed, members, count, progress), count)
    both = _covariance(panel_evidence(shared, members, shares, count, progress), count)
    return Prior(cold, both[:count, :count].copy(), both.diagonal()[count:].mean(keepdims=True), shares)


def _near_zero(scene: Scene, xy: FloatArray, maps: FloatArray, fisher: FloatArray) -> Evidence:
    return Evidence(
        worth(len(xy)) * (maps @ scene.frame.counts(xy).ravel()), worth(len(xy)) * len(xy) * fisher
    )


def cold_evidence(
    viewed: Sequence[tuple[Scene, Looks]], members: Sequence[str], count: int, progress: Progress
) -> list[Evidence]:
    totals = dict.fromkeys(members, Evidence.none(count))
    for done, (kept, looks) in enumerate(viewed, 1):
        scene = kept.fresh()
        fisher = information(scene)
        for member, xy in looks.items():
            totals[member] += _near_zero(scene, xy, scene.traits, fisher)
        progress("Learning how people differ", done, len(viewed))
    return list(totals.values())


def panel_evidence(
    viewed: Sequence[tuple[Scene, Looks]],
    members: Sequence[str],
    shares: FloatArray,
    count: int,
    progress: Progress,
) -> list[Evidence]:
    """Each member's evidence, with the others as the panel."""
    totals = dict.fromkeys(members, Evidence.none(count + len(members)))
    viewings = [(scene, looks, member) for scene, looks in viewed for member in looks]
    drawn = np.random.default_rng(0).permutation(len(viewings))[:PANEL_VIEWINGS]
    for done, (cold, looks, member) in enumerate((viewings[index] for index in drawn), 1):
        scene = panel.with_panel(cold, {name: xy for name, xy in looks.items() if name != member}, shares)
        maps = scene.traits_with(members)
        totals[member] += _near_zero(scene, looks[member], maps, information(scene, members))
        progress("Learning to use a panel", done, len(drawn))
    return list(totals.values())


def _groups(count: int, total: int) -> Iterable[slice]:
    yield from map(traits.positions, traits.GROUPS)
    yield from (
        group for group in (slice(traits.FIXED, count), slice(count, total)) if group.start < group.stop
    )


def _covariance(people: Sequence[Evidence], count: int) -> FloatArray:
    """By expectation-maximisation. A dozen people cannot fill it, so it is drawn to its diagonal."""
    total = len(people[0].score)
    guess = np.r_[_study_variances(count), np.full(total - count, 1.0)] / 4
    covariance = np.diag(guess)
    for _ in range(30):
        posteriors = [person.posterior(covariance) for person in people]
        moments = sum((np.outer(mean, mean) + spread for mean, spread in posteriors), np.diag(guess) / 2)
        moments /= len(people) + 1 / 2
        variances = moments.diagonal().copy()
        for group in _groups(count, total):
            variances[group] = (
                variances[group] + guess[group] * (variances[group] / guess[group]).mean()
            ) / 2
        covariance = (1 - SHRINKAGE) * moments + SHRINKAGE * np.diag(variances)
    return covariance
