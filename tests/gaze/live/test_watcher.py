import numpy as np
import pytest

from relook.gaze.live import Dot, Layout, SampleBuffer, Watcher
from relook.gaze.samples import Samples

ITEMS = list("abcdef")
RECTS = np.array([(100 + 500 * (n % 3), 100 + 450 * (n // 3), 400, 400) for n in range(6)], float)
SCREEN = (0, 0, 1920, 1080)
DOTS = [(x, y) for x in (150, 960, 1770) for y in (130, 540, 950)]
DEGREE = 44.06
NOTHING = ([], [], {})


class Reviewer:
    """Scripted gaze at 100 Hz, through a tracker that reports `distort(true position)`."""

    def __init__(self, distort=lambda place: place, checked=True):
        self.watcher, self.distort, self.now = Watcher(SampleBuffer(2**15)), distort, 0.0
        self.rng, self.pages = np.random.default_rng(0), 0
        if checked:
            self.check = self.dots()
        self.new_page()

    def dots(self, missed=()):
        shown = []
        for number, place in enumerate(DOTS):
            self.look((960, 20) if number in missed else place, 1000)
            shown.append(Dot(*place, self.now - 1000, self.now))
        return self.watcher.check_dots(shown)

    def new_page(self, items=ITEMS):
        self.pages += 1
        self.items = items
        self.move(RECTS)

    def move(self, rects, view=SCREEN, covers=()):
        self.rects = rects
        self.watcher.show(str(self.pages), self.items, Layout(self.now, rects, view, covers))

    def centre(self, item):
        rect = self.rects[self.items.index(item)]
        return rect[:2] + rect[2:] / 2

    def look(self, place, ms=300):
        t_ms = self.now + np.arange(10, ms + 1, 10)
        points = self.distort(np.array(place, float)) + self.rng.normal(0, 2, (len(t_ms), 2))
        self.watcher.buffer.add(Samples.of(t_ms, *points.T))
        self.now += ms

    def see(self, items, ms=300):
        for item in items:
            self.look(self.centre(item), ms)

    def click(self, items):
        for item in items:
            self.see(item, 600)
            self.watcher.click(self.now, *self.centre(item))
        self.watcher.judge_clicks()

    def save(self, changed=(), set_aside=()):
        return self.watcher.verdict(str(self.pages), self.now, changed, set_aside)


def test_a_card_never_looked_at_comes_back_unless_it_was_answered():
    reviewer = Reviewer()
    reviewer.see("abd")
    verdict = reviewer.save(changed="e", set_aside="f")
    assert (verdict.unseen, verdict.second_look) == (["c"], [])
    assert "c" not in verdict.gaze


def test_a_card_stared_at_and_passed_gets_a_second_look_and_the_most_relevance():
    reviewer = Reviewer()
    reviewer.see("abcd")
    reviewer.see("e", 2500)
    reviewer.see("f", 2000)
    verdict = reviewer.save(changed="f")
    assert verdict.second_look == ["e"]
    assert 0 < verdict.gaze["a"] < 0.5 < verdict.gaze["e"] <= 1


def test_a_slow_reader_is_not_staring():
    reviewer = Reviewer()
    reviewer.see("abcdef", 2000)
    assert reviewer.save()[:2] == ([], [])


def test_clicks_refit_the_relevance_model():
    reviewer = Reviewer()
    before = reviewer.watcher.relevance.weights.copy()
    reviewer.see("abcdef")
    reviewer.save(changed="a")
    assert not np.allclose(reviewer.watcher.relevance.weights, before)


def test_gaze_follows_the_cards_through_scrolling_and_reflow():
    reviewer = Reviewer()
    reviewer.see("a")
    reviewer.move(RECTS - (0, 450, 0, 0))
    reviewer.see("de")  # Where a and b were.
    reviewer.move(RECTS[::-1] / 2)
    reviewer.see("c")
    assert reviewer.save().unseen == ["b", "f"]


def test_a_card_under_a_menu_or_out_of_view_is_not_seen():
    reviewer = Reviewer()
    reviewer.move(RECTS, view=(0, 0, 1050, 1080), covers=[(600, 100, 400, 400)])
    reviewer.see("abcdef")
    assert reviewer.save().unseen == ["b", "c", "f"]


def test_time_in_another_tab_is_no_gap_and_no_look():
    reviewer = Reviewer()
    reviewer.see("abc")
    reviewer.watcher.hide(reviewer.now)
    reviewer.see("f")
    reviewer.now += 60_000
    reviewer.move(RECTS)
    reviewer.see("de")
    assert reviewer.save().unseen == ["f"]


def test_an_undone_page_need_not_be_looked_at_again_but_a_returned_card_must():
    reviewer = Reviewer()
    reviewer.see("abcdef")
    reviewer.save()
    reviewer.new_page()
    reviewer.see("ab")
    assert reviewer.save().unseen == []
    for _ in range(2):
        reviewer.new_page(list("uvwxyz"))
        reviewer.see("uvwxy")
        assert reviewer.save().unseen == ["z"]


@pytest.mark.parametrize("how", ["silent", "eyes lost"])
def test_a_page_on_which_the_tracker_dropped_out_is_saved_as_without_one(how):
    reviewer = Reviewer()
    reviewer.see("abc")
    if how == "silent":
        reviewer.now += 1000
    else:
        reviewer.look((np.nan, np.nan), 1000)
    reviewer.see("f")
    assert reviewer.save() == NOTHING
    reviewer.new_page(list("uvwxyz"))
    reviewer.see("uvw")
    reviewer.look((np.nan, np.nan), 150)  # A blink.
    reviewer.see("xy")
    assert reviewer.save().unseen == ["z"]


@pytest.mark.parametrize(("left_ms", "meant"), [(300, "b"), (0, "b"), (-200, "b"), (-550, "e")])
def test_speech_goes_to_the_card_looked_at_before_the_eyes_moved_on(left_ms, meant):
    reviewer = Reviewer(checked=False)
    reviewer.see("a")
    reviewer.see("b", 800)
    onset_ms = reviewer.now - left_ms
    reviewer.see("e", 1500)
    assert reviewer.watcher.looked_at(onset_ms) == meant


def test_speech_while_looking_away_or_from_before_the_page_goes_to_no_card():
    reviewer = Reviewer()
    shown_ms = reviewer.now
    reviewer.see("a", 1000)
    reviewer.look((1850, 1050), 1500)
    assert reviewer.watcher.looked_at(shown_ms - 200) is None
    assert reviewer.watcher.looked_at(reviewer.now - 200) is None


@pytest.mark.parametrize(
    "distort",
    [lambda p: p + np.array([132, 0]), lambda p: p / 2, lambda p: p * (1, -1) + (0, 1080)],
    ids=["offset", "points for pixels", "origin at the bottom"],
)
def test_the_dots_map_a_tracker_onto_the_page(distort):
    reviewer = Reviewer(distort)
    offsets = [np.hypot(*(distort(np.array(dot, float)) - dot)) / DEGREE for dot in DOTS]
    assert reviewer.check.offset_deg == pytest.approx(np.median(offsets), abs=0.05)
    assert reviewer.check.error_deg < 0.1
    reviewer.see("f")
    assert reviewer.watcher.point(reviewer.now) == pytest.approx(reviewer.centre("f"), abs=6)


def test_the_dots_forgive_one_missed_dot_but_not_a_tracker_that_misses_many():
    reviewer = Reviewer()
    assert reviewer.dots(missed=[2])[:2] == (True, 8)
    assert not reviewer.dots(missed=[0, 2, 4, 8]).passed
    reviewer.see("ab", 1000)
    assert reviewer.save() == NOTHING
    assert reviewer.watcher.looked_at(reviewer.now - 200) is None


def test_an_unchecked_tracker_earns_trust_from_clicks():
    reviewer = Reviewer(checked=False)
    reviewer.see("abcde")
    assert reviewer.save() == NOTHING
    reviewer.new_page(list("uvwxyz"))
    reviewer.click("uvwx")
    assert reviewer.save(changed="uvwx").unseen == ["y", "z"]


@pytest.mark.parametrize("drift_deg", [1.5, 7.0])
def test_clicks_correct_slow_drift_and_a_sudden_shift(drift_deg):
    reviewer = Reviewer()
    reviewer.distort = lambda place: place + np.array([0.6, 0.8]) * drift_deg * DEGREE
    reviewer.click("abcdef" * 6)
    assert reviewer.watcher.point(reviewer.now) == pytest.approx(reviewer.centre("f"), abs=0.4 * DEGREE)
    assert reviewer.watcher.health.standing == "trusted"


def test_a_tracker_that_fails_loses_its_weight_by_itself_and_can_earn_it_back():
    reviewer = Reviewer()
    reviewer.distort = lambda place: reviewer.rng.uniform(0, (1920, 1080))
    reviewer.click("ace")
    assert reviewer.save(changed="ace") == NOTHING
    reviewer.distort = lambda place: place
    reviewer.new_page(list("uvwxyz"))
    reviewer.click("uvwxy")
    assert reviewer.save(changed="uvwxy").unseen == ["z"]


def test_a_tracker_that_fails_where_nobody_clicks_stops_sending_cards_back():
    reviewer = Reviewer()
    reviewer.distort = lambda place: place + 3000
    reviewer.see("abcdef")
    reviewer.save()
    reviewer.new_page()
    reviewer.see("abcdef")
    assert reviewer.save() == NOTHING


def test_a_tracker_that_misses_the_cards_changed_by_key_loses_its_weight():
    blind, careless = Reviewer(), Reviewer()
    blind.see("aef")
    assert blind.save(changed="abcd") == NOTHING
    careless.see("abcd")
    assert careless.save(changed="abcd").unseen == ["e", "f"]


def test_clicking_a_button_again_without_looking_costs_no_trust():
    reviewer = Reviewer()
    for item in "abcdef":
        reviewer.see(item, 600)
        reviewer.watcher.click(reviewer.now, 1850, 1050)
    assert reviewer.save().gaze
