import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.io import savemat

from relook import RelookError
from relook.saliency import Fixations, read_fixations, write_fixations
from relook.saliency.checks import attach


def rows(fixations):
    return list(zip(fixations.image, fixations.observer, *fixations.xy.T.tolist(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "image,observer,x,y\na.png,01,1.5,2\n",
        "My study\n\nY;X;Subject;Image\n2;1,5;01;a.png\n\n",
        "image,observer,x,y,duration_ms\na.png,01,1.5,2,\na.png,01,,,80\n",
    ],
)
def test_tables_are_read_however_they_were_saved(tmp_path, text):
    (tmp_path / "f.csv").write_text(text)
    assert rows(read_fixations(tmp_path / "f.csv")) == [("a.png", "01", 1.5, 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,x,y\na.png,1,2\n", 'no column "observer"'),
        ("image,observer,x,y\n", "holds no fixations"),
        ("image,observer,x,y\na.png,ann,left,2\n", 'row 2: "left"'),
        ("image,observer,x,y\na.png,ann,1,2\na.png,,1,2\n", 'row 3: "observer" is empty'),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "f.csv").write_text(text)
    with pytest.raises(RelookError, match=message):
        read_fixations(tmp_path / "f.csv", tmp_path)


names = st.sampled_from(["a b.png", "=1+1", "007", 'say "é",;'])


@given(st.lists(st.tuples(names, names, st.integers(-99, 9999), st.integers(-99, 9999)), min_size=1))
def test_what_is_written_reads_back(tmp_path_factory, written):
    path = tmp_path_factory.mktemp("table") / "f.csv"
    image, observer, x, y = zip(*written, strict=True)
    write_fixations(path, Fixations(image, observer, np.column_stack([x, y])))
    assert rows(read_fixations(path)) == written


def test_a_matlab_file_counts_from_one_and_may_skip_an_observer(tmp_path):
    subjects = np.empty(3, object)
    subjects[:] = [{"fix_x": [11, 21], "fix_y": [6, 8]}, {"fix_x": [], "fix_y": []}, {"fix_x": 1, "fix_y": 3}]
    savemat(tmp_path / "f.mat", {"fixations": np.array([{"img": "a.jpg", "subjects": subjects}])})
    expected = [("a.jpg", "o00", 10, 5), ("a.jpg", "o00", 20, 7), ("a.jpg", "o02", 0, 2)]
    assert rows(read_fixations(tmp_path / "f.mat")) == expected
    savemat(tmp_path / "f.mat", {"gaze": [1]})
    with pytest.raises(RelookError, match="not laid out as OSIE's"):
        read_fixations(tmp_path / "f.mat")


def test_osies_own_file_gives_the_same_as_its_table(data):
    ours, theirs = (read_fixations(data / "osie" / f"fixations.{kind}") for kind in ("mat", "csv"))
    assert (ours.image == theirs.image).all() and (ours.observer == theirs.observer).all()
    assert np.allclose(ours.xy, theirs.xy) and np.allclose(ours.duration_ms, theirs.duration_ms)


def test_an_eyelink_file_is_mapped_into_the_image_it_names(tmp_path):
    Image.new("RGB", (200, 100)).save(tmp_path / "cat.png")
    (tmp_path / "ann.asc").write_text(
        "** CONVERTED FROM ann.edf\nMSG\t1 DISPLAY_COORDS 0 0 999 799\nMSG\t5 TRIALID 1\n"
        "START\t10 \tRIGHT\tEVENTS\nMSG\t11 !V IMGLOAD TOP_LEFT images/cat.png 400 300\n"
        "EFIX R   20\t220\t201\t  450.0\t  330.0\t  900\nEND\t300 \tEVENTS\n"
    )
    assert rows(read_fixations(tmp_path / "ann.asc", tmp_path)) == [("cat.png", "ann", 50, 30)]


WIDE = {"wide.png": Image.new("RGB", (800, 600))}
SPREAD = np.random.default_rng(0).uniform(0, (800, 600), (100, 2))


def test_fixations_off_the_image_are_dropped_and_counted(caplog):
    kept, _ = attach(Fixations("WIDE", "ann", [*SPREAD, (-5, 20), (400, 620)]), WIDE)
    assert kept.images == ["wide.png"] and np.array_equal(kept.xy, SPREAD)
    assert "Dropped 2 of 102" in caplog.text


@pytest.mark.parametrize(
    ("image", "xy", "message"),
    [
        ("tall.png", SPREAD, 'no image "tall.png"'),
        ("wide.png", SPREAD[:, ::-1], "swapped"),
        ("wide.png", SPREAD / (800, 600), "fractions"),
        ("wide.png", SPREAD * 3, "screen's pixels"),
    ],
)
def test_fixations_that_do_not_fit_their_images_are_refused(image, xy, message):
    with pytest.raises(RelookError, match=message):
        attach(Fixations(image, "ann", xy), WIDE)


def test_an_image_is_not_taken_for_its_namesake_in_another_folder():
    both = Fixations(["a/1.png", "b/1.png"], "ann", SPREAD[:2])
    with pytest.raises(RelookError, match=r'no image "b/1\.png"'):
        attach(both, {"a/1.png": WIDE["wide.png"]})
    with pytest.raises(RelookError, match=r'could both mean "1\.png"'):
        attach(both, {"1.png": WIDE["wide.png"]})
    spellings = Fixations(["C:\\study\\a\\1.PNG", "a/1.png", "1"], "ann", SPREAD[:3])
    assert attach(spellings, {"a/1.png": WIDE["wide.png"]})[0].images == ["a/1.png"]


def test_a_trackers_file_that_needs_more_says_how_to_convert_it(data, tmp_path):
    formats = data / "gaze" / "formats"
    Image.new("RGB", (200, 100)).save(tmp_path / "test.bmp")
    with pytest.raises(RelookError, match=r"where \"test.bmp\" lay.*relook gaze fixations"):
        read_fixations(formats / "smi_begaze_samples.txt", tmp_path)
    with pytest.raises(RelookError, match=r"\.asc does not name the images"):
        read_fixations(formats / "eyelink_binocular.asc", tmp_path)
