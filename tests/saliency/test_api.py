import numpy as np
import pytest
from PIL import Image

from relook import RelookError, saliency
from relook.saliency import Fixations
from relook.saliency.methods import Tensor
from tests.saliency.study import mass_near


def disc_share(study, cohort, person=None, panel=None):
    shares = []
    for name, density in saliency.predict_all(study.images, cohort, person, panel):
        assert density.min() > 0 and density.sum() == pytest.approx(1, abs=1e-5)
        disc, square = mass_near(density, study.discs[name]), mass_near(density, study.squares[name])
        shares.append(disc / (disc + square))
    return np.mean(shares)


def bits(fixations, images, cohort=None, person=None):
    """The mean log-density at the fixations."""
    maps = dict(saliency.predict_all({name: images[name] for name in fixations.images}, cohort, person))
    places = zip(fixations.image, fixations.xy.astype(int), strict=True)
    return np.mean([np.log2(maps[name][y, x]) for name, (x, y) in places])


@pytest.mark.parametrize("with_panel", [False, True])
@pytest.mark.parametrize("method", ["likelihood", "similarity"])
def test_calibration_learns_which_shape_a_person_favours(study, unseen, cohort, method, with_panel):
    panels = (study.cohort(), unseen.cohort()) if with_panel else (None, None)
    shares = []
    for liking in (0.05, 0.95):
        fixations = study.view("ann", liking, images=list(study.images)[:10])
        person = saliency.calibrate(fixations, study.images, cohort, method=method, panel=panels[0])
        shares.append(disc_share(unseen, cohort, person, panels[1]))
    assert shares[1] - shares[0] > (0.5 if method == "likelihood" else 0.1)


@pytest.mark.parametrize("with_panel", [False, True])
def test_one_image_helps_and_more_can_be_added_later(study, unseen, cohort, with_panel):
    names, panel = list(study.images), study.cohort() if with_panel else None
    first, rest = (study.view("ann", 0.95, images=some) for some in (names[:1], names[1:10]))
    early = saliency.calibrate(first, study.images, cohort, panel=panel)
    later = saliency.calibrate(rest, study.images, cohort, panel=panel, start=early)
    at_once = saliency.calibrate(Fixations.joined([first, rest]), study.images, cohort, panel=panel)
    test = unseen.view("ann", 0.95)
    scores = [bits(test, unseen.images, cohort, person) for person in (None, early, later, at_once)]
    assert scores[0] < scores[1] < scores[2] == pytest.approx(scores[3], abs=0.1)
    assert (later.images, later.fixations) == (10, 120)


def test_a_person_calibrated_with_no_panel_keeps_their_liking_with_one(study, unseen, cohort):
    person, panel = saliency.calibrate(study.view("ann", 0.95), study.images, cohort), unseen.cohort()
    assert disc_share(unseen, cohort, person, panel) > disc_share(unseen, cohort, None, panel) + 0.05


def test_a_panel_shows_what_the_image_does_not_and_never_includes_the_person(study, cohort):
    image, spot = study.images["0-00.png"], (30, 210)
    panel = Fixations("it", np.repeat([*"abcd"], 10), np.random.default_rng(0).normal(spot, 4, (40, 2)))
    assert (
        mass_near(saliency.predict(image, cohort), spot)
        < 0.1
        < mass_near(saliency.predict(image, cohort, None, panel), spot)
    )
    person = saliency.calibrate(study.view("ann", images=["0-01.png"]), study.images, cohort)
    leaky = Fixations.joined([panel, Fixations("it", "ann", [(300, 200)] * 30)])
    assert np.array_equal(*(saliency.predict(image, cohort, person, table) for table in (panel, leaky)))


@pytest.mark.parametrize("method", [Tensor(rank=10, ridge=1, max_sweeps=10), "tensor-residual"])
def test_the_tensor_methods_learn_a_habit_of_place(study, unseen, cohort, method):
    random = np.random.default_rng(0)
    habit = [Fixations(n, "ann", random.normal(0.3, 0.04, (12, 2)) * i.size) for n, i in study.images.items()]
    person = saliency.calibrate(
        Fixations.joined(habit[:12]), study.images, cohort, method=method, keep_offset=True
    )
    image = unseen.images["1-00.png"]
    universal, personal = (
        mass_near(saliency.predict(image, cohort, who), (96, 72)) for who in (None, person)
    )
    assert personal > 1.25 * universal


def test_the_residual_method_leaves_the_universal_map_alone_on_too_little_evidence(study, cohort):
    fixations, image = study.view("ann", images=list(study.images)[:6]), study.images["0-20.png"]
    person = saliency.calibrate(fixations, study.images, cohort, method="tensor-residual")
    assert np.array_equal(saliency.predict(image, cohort, person), saliency.predict(image, cohort))


def test_drift_is_found_for_each_observer_with_fixations_off_the_image(study, cohort):
    offsets = {"ann": (20, 0), "bob": (-45, 30), "cy": (0, 0)}
    views = [
        study.view(name, offset=offset, images=list(study.images)[:10]) for name, offset in offsets.items()
    ]
    found = saliency.drift(Fixations.joined(views), study.images, cohort)
    for name, offset in offsets.items():
        assert (found[name].dx, found[name].dy) == pytest.approx(offset, abs=4)
        assert found[name].clear == any(offset) and found[name].fixations == 120


def test_gaze_that_ignores_the_images_gives_no_clear_drift():
    random = np.random.default_rng(0)
    densities = random.random((10, 60, 80)) ** 40
    assert not saliency.find_shift(densities, random.uniform(0, (80, 60), (10, 9, 2)), 2.4).clear


def test_a_clear_offset_is_subtracted_before_calibrating_unless_it_is_kept(study, unseen, cohort, caplog):
    drifted = study.view("ann", offset=(20, -10), images=list(study.images)[:10])
    true, reported = unseen.view("ann"), unseen.view("ann", offset=(20, -10))
    fixed, kept = (
        saliency.calibrate(drifted, study.images, cohort, keep_offset=keep) for keep in (False, True)
    )
    assert caplog.text.count("was subtracted") == 1
    usual = bits(true, unseen.images, cohort)
    assert bits(true, unseen.images, cohort, fixed) > usual < bits(reported, unseen.images, cohort, kept)


def test_a_turned_axis_is_caught_though_every_fixation_is_on_the_image(study, cohort):
    upright = study.view("ann")
    heights = np.array([study.images[name].height for name in upright.image])
    turned = Fixations(upright.image, "ann", np.column_stack([upright.xy[:, 0], heights - upright.xy[:, 1]]))
    with pytest.raises(RelookError, match="from the bottom"):
        saliency.calibrate(turned, study.images, cohort)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "--observer with one of m0, m1"),
        ({"observer": "zed"}, 'no observer "zed"'),
        ({"method": "x"}, "Choose from"),
    ],
)
def test_calibration_names_what_it_does_not_know(study, cohort, options, message):
    with pytest.raises(RelookError, match=message):
        saliency.calibrate(study.cohort(), study.images, cohort, **options)


def test_a_person_of_another_cohort_is_refused(study, cohort, portrait):
    person = saliency.calibrate(study.view("ann", images=["0-00.png"]), study.images, cohort)
    with pytest.raises(RelookError, match="calibrated on another cohort"):
        saliency.predict(portrait, person=person)


@pytest.mark.parametrize(("size", "left"), [((512, 600), 0), ((2400, 600), 1700)])
def test_the_shipped_cohort_looks_at_the_face_in_any_shape_of_image(portrait, size, left):
    image = Image.new("RGB", size, "grey")
    image.paste(Image.open(portrait), (left, 0))
    density = saliency.predict(image)
    assert density.shape == size[::-1] and mass_near(density, (left + 265, 215), radius=120) > 0.35


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 900), (500, 2, 4)])
def test_the_oddest_images_still_get_a_density(cohort, shape):
    density = saliency.predict(np.zeros(shape, np.uint8), cohort)
    assert density.shape == shape[:2] and density.min() > 0 and density.sum() == pytest.approx(1, abs=1e-5)


def test_a_damaged_cache_costs_only_time(cohort, tmp_path, monkeypatch, unseen):
    from relook.saliency.pictures import Picture

    monkeypatch.setenv("RELOOK_CACHE", str(tmp_path))
    picture = Picture.of(unseen.images["1-00.png"])
    picture.remembered("kind", lambda: np.arange(1000))
    assert picture.remembered("kind", lambda: np.zeros(1))[-1] == 999
    [entry] = tmp_path.rglob("*.npz")
    entry.write_bytes(entry.read_bytes().replace(np.int64(500).tobytes(), bytes(8)))
    assert picture.remembered("kind", lambda: np.arange(1000))[500] == 500


def test_the_overlay_is_viridis_with_dots_at_the_fixations():
    from matplotlib import colormaps

    ramp = np.linspace(0, 1, 256)[None].repeat(40, axis=0)
    expected = colormaps["viridis"](ramp[0], bytes=True)[:, :3]
    assert abs(np.array(saliency.heat_layer(ramp))[0, :, :3].astype(int) - expected).max() <= 1
    drawn = saliency.overlay(np.zeros((80, 512, 3), np.uint8), ramp, np.array([(100, 40)]))
    assert drawn.size == (256, 40) and drawn.getpixel((50, 20)) == (255, 255, 255)
