"""The collections that ranking is measured on: the shared ones, and more tagged here by weak taggers.

A made collection is model-labelled. Its tagger learns from a few images a tag in one half of the
collection and tags the other half, so its mistakes are real ones. No tagger sees Relook's features.
"""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.svm import SVC

from benchmarks.common import DATA
from relook.loading.files import cache_folder
from relook.loading.models import model_folder


@dataclass(frozen=True)
class Tagged:
    name: str
    images: Path
    tags: Path
    truth: Path
    held_out: bool = False


@dataclass(frozen=True)
class Recipe:
    source: str
    rows: slice
    side: int | None
    """The size at which ResNet-18 sees each image, or None for a tagger that has only edges and colours."""
    tagger: BaseEstimator
    examples: int
    """How many images of each tag the tagger learns from."""
    held_out: bool
    several: bool = False


SHARED = {
    "dogs": ("dogs", "tags.csv"),
    "cifar10n": ("cifar10n", "tags.csv"),
    "cifar10n-one-worker": ("cifar10n", "tags_one_worker.csv"),
    "voc2007": ("voc2007", "tags.csv"),
}
ALL = slice(None)
MADE = {
    "dogs-nearest": Recipe("dogs", ALL, 128, KNeighborsClassifier(1), 15, False),
    "dogs-logistic": Recipe("dogs", ALL, 144, LogisticRegression(C=10), 30, False),
    "cifar-logistic": Recipe("cifar10n", slice(0, 2000), 96, LogisticRegression(C=10), 40, False),
    "voc-centroid": Recipe("voc2007", ALL, 128, NearestCentroid(), 10, False),
    "voc-several-sharp": Recipe("voc2007", ALL, 128, LogisticRegression(C=300), 1000, False, several=True),
    "dogs-trees": Recipe("dogs", ALL, 160, ExtraTreesClassifier(random_state=0), 10, True),
    "cifar-svm": Recipe("cifar10n", slice(2000, 4000), 96, SVC(C=5), 80, True),
    "cifar-edges": Recipe("cifar10n", slice(2000, 4000), None, SVC(C=5), 100, True),
    "voc-logistic": Recipe("voc2007", ALL, 160, LogisticRegression(C=10), 15, True),
    "voc-several": Recipe("voc2007", slice(0, 2000), 160, LogisticRegression(C=30), 1000, True, several=True),
}
NAMES = [*SHARED, *MADE]


def read_tags(path: Path, column: str = "tags") -> dict[str, list[str]]:
    with path.open(newline="") as file:
        return {
            row["file"]: [tag for tag in row.get(column, "").split(";") if tag]
            for row in csv.DictReader(file)
        }


def collection(name: str) -> Tagged:
    if name in SHARED:
        source, tags = SHARED[name]
        return Tagged(name, DATA / source, DATA / source / tags, DATA / source / "truth.csv")
    recipe, folder = MADE[name], cache_folder("benchmarks", "ranking", name)
    made = Tagged(name, DATA / recipe.source, folder / "tags.csv", folder / "truth.csv", recipe.held_out)
    if not made.tags.exists():
        _make(recipe, made)
    return made


def _make(recipe: Recipe, made: Tagged) -> None:
    truth = read_tags(made.images / "truth.csv")
    difficult = read_tags(made.images / "truth.csv", "difficult")
    files = list(truth)[recipe.rows]
    if not recipe.several:
        files = [file for file in files if len(truth[file]) == 1 and not difficult[file]]
    paths = [made.images / file for file in files]
    vectors = np.stack([_resnet(path, recipe.side) if recipe.side else _edges(path) for path in paths])
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    tags = (_several_tags if recipe.several else _one_tag)(recipe, vectors, [truth[file] for file in files])
    with made.truth.open("w", newline="") as out:
        rows = [(file, ";".join(truth[file]), ";".join(difficult[file])) for file in files]
        csv.writer(out).writerows([("file", "tags", "difficult"), *rows])
    with made.tags.open("w", newline="") as out:
        csv.writer(out).writerows([("file", "tags"), *zip(files, map(";".join, tags), strict=True)])


def _one_tag(recipe: Recipe, vectors: np.ndarray, truth: list[list[str]]) -> list[list[str]]:
    labels = np.array([tags[0] for tags in truth])
    guesses, half = labels.copy(), np.arange(len(labels)) % 2 == 0
    for teach in (half, ~half):
        rows = np.concatenate(
            [np.flatnonzero(teach & (labels == t))[: recipe.examples] for t in np.unique(labels)]
        )
        guesses[~teach] = clone(recipe.tagger).fit(vectors[rows], labels[rows]).predict(vectors[~teach])
    return [[guess] for guess in guesses]


def _several_tags(recipe: Recipe, vectors: np.ndarray, truth: list[list[str]]) -> list[list[str]]:
    guesses: list[list[str]] = [[] for _ in truth]
    half = np.arange(len(truth)) % 2 == 0
    for tag in sorted({tag for tags in truth for tag in tags}):
        has = np.array([tag in tags for tags in truth])
        for teach in (half, ~half):
            chance = clone(recipe.tagger).fit(vectors[teach], has[teach]).predict_proba(vectors[~teach])[:, 1]
            for row in np.flatnonzero(~teach)[chance > 0.35]:
                guesses[row].append(tag)
    return guesses


@cache
def _resnet_model():
    from transformers import ResNetModel

    return ResNetModel.from_pretrained(model_folder("microsoft/resnet-18")).eval().requires_grad_(False)


@cache
def _resnet(path: Path, side: int) -> np.ndarray:
    import torch

    pixels = np.asarray(Image.open(path).convert("RGB").resize((side, side)), np.float32) / 255
    pixels = (pixels - np.float32([0.485, 0.456, 0.406])) / np.float32([0.229, 0.224, 0.225])
    return _resnet_model()(torch.from_numpy(pixels).permute(2, 0, 1)[None]).pooler_output.numpy().ravel()


def _edges(path: Path) -> np.ndarray:
    """Edge directions and mean colours in a 4 x 4 grid."""
    pixels = np.asarray(Image.open(path).convert("RGB").resize((32, 32)), np.float32) / 255
    down, across = np.gradient(pixels.mean(axis=2))
    direction = (np.arctan2(down, across) % np.pi / np.pi * 9).astype(int) % 9
    edges = np.eye(9)[direction] * np.hypot(down, across)[..., None]
    edges, colours = (layer.reshape(4, 8, 4, 8, -1).mean(axis=(1, 3)).ravel() for layer in (edges, pixels))
    return np.concatenate([np.sqrt(edges / edges.sum()), colours / 10])
