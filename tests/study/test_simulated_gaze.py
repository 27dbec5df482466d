from types import SimpleNamespace

import numpy as np
import pytest

from relook.study.simulated_gaze import Looks, SimulatedEyes


def review(eyes, pages=8):
    """Pages of 24 cards, of which six are changed and two overlooked. Gives each verdict and those two."""
    rng = np.random.default_rng(1)
    for number in range(pages):
        items = [f"{number}/{card}" for card in range(24)]
        picked = rng.permutation(items).tolist()
        page = SimpleNamespace(id=str(number), cards=[SimpleNamespace(item=item) for item in items])
        yield eyes.view(page, changed=picked[:6], overlooked=picked[6:8]), set(picked[6:8])


def test_recorded_looks_keep_the_recording_s_lengths_and_places(tmp_path):
    (tmp_path / "items.csv").write_text(
        "observer,trial,item,left,top,width,height,relevant\na,1,0,0,0,100,50,0\na,1,1,200,0,100,50,1\n"
    )
    (tmp_path / "fixations.csv").write_text(
        "observer,trial,order,duration_ms,x,y\na,1,0,120,25,25\na,1,1,90,150,9\na,1,2,300,250,10\na,1,3,,290,40\n"
    )
    looks = Looks.recorded(tmp_path)
    assert [one.tolist() for one in (*looks.passed, *looks.chosen)] == [[120], [300, 250]]
    np.testing.assert_allclose(looks.places, [(0.25, 0.5), (0.5, 0.2), (0.9, 0.8)])


@pytest.mark.parametrize("study", [None, "pictures4_click"])
def test_most_overlooked_cards_come_back_and_few_others(request, study):
    looks = (
        Looks.recorded(request.getfixturevalue("data") / "gaze/relevance" / study)
        if study
        else Looks.typical()
    )
    pages = list(review(SimulatedEyes(looks)))
    assert sum(len(overlooked & set(verdict.unseen)) for verdict, overlooked in pages) >= 12
    assert sum(len(set(verdict.unseen) - overlooked) for verdict, overlooked in pages) <= 128 // 10


@pytest.mark.parametrize("fault", ["lost", "frozen", "noise", "elsewhere"])
def test_a_tracker_that_breaks_after_its_check_changes_nothing(fault):
    eyes = SimulatedEyes(Looks.typical())
    assert eyes.watcher.check.passed
    eyes.fault = fault
    assert [verdict for verdict, _ in review(eyes)] == [([], [], {})] * 8
    assert not eyes.check_dots().passed
