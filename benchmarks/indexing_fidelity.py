"""What the encoders' shortcuts cost against float32: in the vectors, and in wasted looks.

python -m benchmarks.indexing_fidelity [vectors] [looks]
"""

import statistics
import sys

import numpy as np

import relook
from benchmarks.common import DATA, print_table
from benchmarks.indexing_baseline import float32_vectors
from benchmarks.ranking_sets import Tagged, collection, read_tags
from relook.images.decode import decode
from relook.images.encoders.pytorch import TorchModel
from relook.images.encoders.table import Choice
from relook.images.settings import DEFAULT_ENCODER, DEFAULT_TEXT_ENCODER
from relook.study.simulate import SimulatedReviewer, read_truth, simulate

SETS = ["dogs", "dogs-nearest", "dogs-logistic", "dogs-trees"]


def cosines(name: str) -> list[str]:
    encoder = Choice(name, "cpu").open_pretrained()
    folders = (DATA / each / "images" for each in ("dogs", "voc2007", "cifar10n"))
    pixels = [encoder.prepare(decode(path)) for folder in folders for path in sorted(folder.iterdir())[-8:]]
    model = TorchModel(encoder.checkpoint, "cpu")
    ours, exact = encoder.encode(pixels)["looks"], np.vstack([model.images(each[None])[0] for each in pixels])
    values = np.vecdot(ours, exact) / np.linalg.norm(ours, axis=1) / np.linalg.norm(exact, axis=1)
    return [f"`{name}`", f"{values.mean():.3f}", f"{values.min():.3f}"]


def vectors() -> None:
    print_table(["model", "mean cosine", "lowest"], map(cosines, [DEFAULT_ENCODER, DEFAULT_TEXT_ENCODER]))


def wasted_looks(tagged: Tagged, features: np.ndarray | None) -> int:
    """With the first pass alone, or with `features` in its place."""
    with relook.open(
        tagged.tags, ":memory:", images=tagged.images, features=features, text_encoder=None
    ) as project:
        project.index(quick=True)
        return simulate(project.review(), SimulatedReviewer(project, read_truth(tagged.truth))).wasted_looks


def looks() -> None:
    rows = []
    for tagged in map(collection, SETS):
        places = {file: place for place, file in enumerate(read_tags(tagged.images / "tags.csv"))}
        exact = float32_vectors([tagged.images / file for file in places])
        plain = wasted_looks(tagged, exact[[places[file] for file in read_tags(tagged.tags)]])
        rows.append((tagged.name, plain, wasted_looks(tagged, None)))
    means = (statistics.geometric_mean(row[column] for row in rows) for column in (1, 2))
    print_table(
        ["collection", "plain loop's vectors", "first pass", "change"],
        (
            [name, f"{plain:.0f}", f"{ours:.0f}", f"{ours / plain - 1:+.0%}"]
            for name, plain, ours in [*rows, ("geometric mean", *means)]
        ),
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["vectors", "looks"]:
        {"vectors": vectors, "looks": looks}[part]()
