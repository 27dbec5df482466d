"""First tags for items that have none."""

from collections.abc import Callable, Sequence

import numpy as np

from relook.core.errors import RelookError, counted, notice
from relook.core.evidence import Evidence
from relook.core.progress import Progress
from relook.images.indexer import Indexer
from relook.ranking.tagger import tag_items
from relook.review.queue import Queue, tag_matrix

EXAMPLES_A_TAG = 20
"""The image-text model sees this many of each tag's images, beside all the untagged ones."""


def propose(
    queue: Queue,
    indexer: Indexer | None,
    evidence: Callable[[Sequence[str]], Evidence],
    vocabulary: Sequence[str],
    several: bool | None,
    progress: Progress,
) -> dict[str, list[str]]:
    """Tags for each untagged item on which nobody has decided. Call after the first pass."""
    with queue.lock:
        queue.sync()
        ledger = queue.ledger
        names = list(vocabulary or queue.tags_in_use())
        now = [ledger.state(index).tags for index in range(len(ledger.collection))]
        untagged = [index for index, tags in enumerate(now) if not tags and not ledger.steps.get(index)]
    if not untagged:
        return {}
    if not names:
        raise RelookError(
            "No image has a tag to learn from. Pass --vocabulary with a file of tags, one a line."
        )
    ids = {name: index for index, name in enumerate(names)}
    given = tag_matrix([[tag for tag in tags if tag in ids] for tags in now], ids)
    if indexer is not None:
        by_tag = given.tocsc()
        examples = [rows[:EXAMPLES_A_TAG] for rows in np.split(by_tag.indices, by_tag.indptr[1:-1])]
        indexer.name_tags(names, progress)
        indexer.second_pass(np.concatenate([untagged, *examples]).astype(int), progress)
    if ledger.collection.one_tag:
        several = False
    known = evidence(names)
    tagged = tag_items(given, known, several)
    bare = [names[tag] for tag in np.setdiff1d(range(len(names)), given.indices)]
    if bare and known.names is None:
        notice(f"With no example and no image-text model, Relook cannot learn {counted(bare, 'tag')}.")
    return {
        ledger.collection.items[i]: [
            names[t] for t in tagged.indices[tagged.indptr[i] : tagged.indptr[i + 1]]
        ]
        for i in untagged
    }
