"""cleanlab's order of the cards, as errors fixed after each card."""

from dataclasses import dataclass

import numpy as np
from cleanlab import Datalab
from cleanlab.multilabel_classification.rank import get_label_quality_scores_per_class
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression

FOLDS = 5
PAGE = 24


@dataclass(frozen=True)
class Labels:
    """Boolean, shape (images, tags)."""

    given: np.ndarray
    right: np.ndarray
    difficult: np.ndarray

    @property
    def one_tag(self) -> bool:
        return bool(self.given.sum(axis=1).max() <= 1)

    def outcomes(self) -> np.ndarray:
        """For each card: 1 if it needs a change, 0 if not, and -1 if it counts as neither."""
        wrong = self.given != self.right
        return wrong.any(axis=1).astype(int) if self.one_tag else np.where(self.difficult, -1, wrong).ravel()


class CrossValidated:
    """Out-of-sample probabilities by logistic regression, whose default C suits cleanlab best.

    Each fit starts from the last one."""

    def __init__(self, vectors: np.ndarray) -> None:
        self._vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        self._fold = np.random.default_rng(0).permutation(len(vectors)) % FOLDS
        self._models: dict[tuple[int, int], LogisticRegression] = {}
        self._last: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def of(self, labels: np.ndarray, classes: int, task: int = 0) -> np.ndarray:
        if task in self._last and np.array_equal(self._last[task][0], labels):
            return self._last[task][1]
        out = np.zeros((len(labels), classes))
        for fold in range(FOLDS):
            teach = self._fold != fold
            seen = np.unique(labels[teach])
            if len(seen) == 1:
                out[~teach, seen[0]] = 1
                continue
            model = self._models.get((task, fold))
            if model is None or not np.array_equal(model.classes_, seen):
                model = self._models[task, fold] = LogisticRegression(max_iter=300, warm_start=True)
            model.fit(self._vectors[teach], labels[teach])
            out[np.ix_(~teach, seen)] = model.predict_proba(self._vectors[~teach])
        self._last[task] = labels.copy(), out
        return out


def _quality(tags: np.ndarray, model: CrossValidated, one_tag: bool) -> np.ndarray:
    if one_tag:
        return get_label_quality_scores(tags.argmax(axis=1), model.of(tags.argmax(axis=1), tags.shape[1]))
    chances = np.column_stack([model.of(has.astype(int), 2, tag)[:, 1] for tag, has in enumerate(tags.T)])
    return get_label_quality_scores_per_class([np.flatnonzero(row).tolist() for row in tags], chances).ravel()


def datalab(labels: np.ndarray, **inputs: np.ndarray) -> np.ndarray:
    lab = Datalab({"label": labels}, label_name="label", verbosity=0)
    lab.find_issues(**inputs, issue_types={"label": {}})
    return lab.get_issues("label")["label_score"].to_numpy()


def once(labels: Labels, vectors: np.ndarray, mode: str) -> np.ndarray:
    """Datalab in the mode "features" or "probabilities". With several tags it has only the second."""
    model = CrossValidated(vectors)
    if not labels.one_tag:
        quality = _quality(labels.given, model, False)
    else:
        classes = np.unique(labels.given.argmax(axis=1), return_inverse=True)[1]
        inputs = vectors if mode == "features" else model.of(classes, classes.max() + 1)
        quality = datalab(classes, **{"features" if mode == "features" else "pred_probs": inputs})
    return labels.outcomes()[np.argsort(quality, kind="stable")]


def after_every_page(labels: Labels, vectors: np.ndarray, goal: float) -> np.ndarray:
    model, tags, outcomes = CrossValidated(vectors), labels.given.copy(), labels.outcomes()
    seen = np.empty(0, int)
    while (outcomes[seen] == 1).sum() < goal * (outcomes == 1).sum():
        quality = _quality(tags, model, labels.one_tag)
        quality[seen] = np.inf
        page = np.argsort(quality, kind="stable")[:PAGE]
        seen, fixed = np.append(seen, page), page[outcomes[page] == 1]
        if labels.one_tag:
            tags[fixed] = labels.right[fixed]
        else:
            tags.flat[fixed] = labels.right.flat[fixed]
    return outcomes[seen]
