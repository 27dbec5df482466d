"""Relevance from gaze on five public studies: the AUC within trials, averaged over observers.

python -m benchmarks.relevance
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from benchmarks.common import DATA, print_table
from relook.gaze import FEATURES, RelevanceModel, Viewing, read_viewings

STUDIES = ("pictures4_click", "pictures4_fixedtime", "collage84", "snacks3", "webcam6")
DWELL = FEATURES.index("totalFixLen")

Pages = dict[str, list[tuple[np.ndarray, np.ndarray]]]
"""Each observer's trials in order, as features and labels."""


def auc(scores: np.ndarray, relevant: np.ndarray) -> float:
    """The chance that a relevant item outscores another item. Ties count half."""
    leads = scores[relevant, None] - scores[~relevant]
    return float(np.mean(np.where(np.abs(leads) < 1e-12, 0.5, leads > 0)))


def without_last_look(viewing: Viewing) -> Viewing:
    """The trial up to its last visit to an item."""
    on = viewing.fixation_items
    end = np.flatnonzero(on >= 0).max(initial=0)
    while end and on[end - 1] == on[end]:
        end -= 1
    return replace(viewing, fixations=viewing.fixations[:end], fixation_items=on[:end])


def by_observer(viewings: list[Viewing]) -> Pages:
    pages = defaultdict(list)
    for viewing in viewings:
        if viewing.relevant.any() and not viewing.relevant.all():
            pages[viewing.observer].append((viewing.features(), viewing.relevant))
    return pages


def scores(pages: Pages) -> list[float]:
    results = []
    for observer, own in pages.items():
        trained = RelevanceModel.train(page for other in pages if other != observer for page in pages[other])
        untrained, learning, trials = RelevanceModel(), RelevanceModel(), []
        for features, relevant in own:
            guesses = [features[:, DWELL], *(m.predict(features) for m in (untrained, trained, learning))]
            trials.append([auc(guess, relevant) for guess in guesses])
            learning.learn(features, relevant)
        results.append(np.mean(trials, axis=0))
    return np.mean(results, axis=0).tolist()


def main() -> None:
    folders = {study: DATA / "gaze" / "relevance" / study for study in STUDIES}
    studies = {
        study: read_viewings(folder / "fixations.csv", folder / "items.csv", labelled=True)
        for study, folder in folders.items()
    }
    columns = ["dwell time", "no labels", "trained on the other observers", "refitted on own clicks so far"]
    for title, cut in (
        ("whole trials", lambda viewing: viewing),
        ("without the last look", without_last_look),
    ):
        rows = (
            [study, *(f"{value:.3f}" for value in scores(by_observer(list(map(cut, viewings)))))]
            for study, viewings in studies.items()
        )
        print_table([title, *columns], rows)


if __name__ == "__main__":
    main()
