"""What the first pass's shortcuts cost in wasted looks, against float32 vectors at 224 px.

python -m benchmarks.indexing_fidelity
"""

import relook
from benchmarks.common import print_table
from benchmarks.indexing_baseline import float32_vectors
from benchmarks.ranking_sets import Tagged, collection, read_tags
from relook.study.simulate import SimulatedReviewer, read_truth, simulate

SETS = ["dogs", "dogs-nearest", "dogs-trees", "voc2007", "voc-centroid", "voc-logistic"]


def wasted_looks(tagged: Tagged, features: object) -> int:
    """With the first pass alone, or with `features` in its place."""
    with relook.open(
        tagged.tags, ":memory:", images=tagged.images, features=features, text_encoder=None
    ) as project:
        project.index(quick=True)
        return simulate(project.review(), SimulatedReviewer(project, read_truth(tagged.truth))).wasted_looks


def row(name: str) -> list[object]:
    tagged = collection(name)
    places = {file: place for place, file in enumerate(read_tags(tagged.images / "tags.csv"))}
    vectors = float32_vectors([tagged.images / file for file in places])
    plain = wasted_looks(tagged, vectors[[places[file] for file in read_tags(tagged.tags)]])
    ours = wasted_looks(tagged, None)
    return [name, plain, ours, f"{ours / plain - 1:+.0%}"]


if __name__ == "__main__":
    print_table(["collection", "float32 class tokens", "first pass", "change"], map(row, SETS))
