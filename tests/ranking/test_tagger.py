import numpy as np
import pytest
from scipy.sparse import csr_array

from relook.core.errors import RelookError
from relook.ranking.tagger import tag_items
from tests.ranking.worlds import world


def tagged(made, examples, several=None):
    known = made.right & (np.arange(len(made.right)) < examples)[:, None]
    found = tag_items(csr_array(known), made.evidence, several).toarray()
    assert not found[:examples].any()
    return found[examples:], made.right[examples:]


@pytest.mark.parametrize(("examples", "named"), [(0, True), (2, True), (5, False), (50, False)])
def test_one_tag_an_image_from_names_or_examples(examples, named):
    found, right = tagged(world(300, 5, named=named), examples)
    assert (found.sum(axis=1) == 1).all()
    assert (found == right).all(axis=1).mean() >= 0.97


@pytest.mark.parametrize(("examples", "named"), [(0, True), (100, False)])
def test_several_tags_an_image_from_names_or_examples(examples, named):
    found, right = tagged(world(400, 12, named=named, several=True), examples, several=True)
    assert 2 * (found & right).sum() / (found.sum() + right.sum()) >= 0.8


def test_with_neither_names_nor_examples_it_says_what_is_lacking():
    with pytest.raises(RelookError, match="image-text model"):
        tagged(world(20, 2), 0)
