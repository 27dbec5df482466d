"""The automatic tagger on `voc2007` (mean average precision, and F1 of its tags) and on `dogs` (accuracy)."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.metrics import average_precision_score, f1_score

import relook
from benchmarks.common import DATA, print_table
from benchmarks.ranking_sets import read_tags
from relook.images.indexer import Indexer
from relook.images.settings import IndexSettings
from relook.ranking.tagger import tag_chances, tag_items


def rows(name: str, counts: list[int]) -> list[list]:
    """The first images of a shuffle keep their right tags as examples, and the last half are scored."""
    with relook.open(DATA / name / "truth.csv", ":memory:") as project:
        project.index()
        names, files = project.vocabulary, project.collection.files
        indexer = Indexer(project.collection, IndexSettings())
    indexer.load()
    indexer.name_tags(names)
    evidence, order = indexer.evidence(names), np.random.default_rng(0).permutation(len(files))
    tables = (read_tags(DATA / name / "truth.csv", column) for column in ("tags", "difficult"))
    right, hard = (np.array([[tag in table[file] for tag in names] for file in files]) for table in tables)
    several, scored, found = (
        right.sum(axis=1).max() > 1,
        np.isin(np.arange(len(files)), order[len(files) // 2 :]),
        [],
    )
    for count in counts:
        given = csr_array(right & np.isin(np.arange(len(files)), order[:count])[:, None])
        chances, tags = (work(given, evidence, several).toarray() for work in (tag_chances, tag_items))
        counted = scored[:, None] & ~hard
        precision = [
            average_precision_score(r[c], p[c]) for r, p, c in zip(right.T, chances.T, counted.T, strict=True)
        ]
        found.append(
            [name, count, f"{np.mean(precision):.3f}", f"{f1_score(right[counted], tags[counted]):.3f}"]
        )
    return found


if __name__ == "__main__":
    print_table(
        ["collection", "tagged images", "mean average precision", "F1"],
        rows("voc2007", [0, 40, 200, 1250]) + rows("dogs", [0, 20, 200]),
    )
