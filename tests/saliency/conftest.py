import pytest
from matplotlib.cbook import get_sample_data

from relook import saliency
from tests.saliency.study import PIXELS_PER_DEGREE, TOKENS, Study


@pytest.fixture(scope="session")
def study():
    return Study.draw(24)


@pytest.fixture(scope="session")
def unseen():
    return Study.draw(4, seed=1)


@pytest.fixture(scope="session")
def cohort(study):
    """Trained on the real encoder, with few tokens so that it takes seconds."""
    options = {"pixels_per_degree": PIXELS_PER_DEGREE, "tokens": TOKENS, "epochs": 20, "device": "cpu"}
    return saliency.train(study.cohort(), study.images, **options)


@pytest.fixture(scope="session")
def portrait():
    """The US Navy's photo of Grace Hopper, 512x600. Her face is at about (265, 215)."""
    return get_sample_data("grace_hopper.jpg", asfileobj=False)
