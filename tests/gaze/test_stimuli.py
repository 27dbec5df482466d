from pathlib import Path

import pytest

from relook.core.errors import RelookError
from relook.gaze import image_fixations
from relook.gaze.stimuli import sizes_among

SIZE_OF = sizes_among({"pets/Cat.jpg": Path()}, lambda _: (800, 600))
REPORT = "start_ms,end_ms,x,y,image\n0,200,1140,450,C:\\study\\cat.JPG\n300,400,5,5,blank.png"


def mapped(tmp_path, text, **options):
    (tmp_path / "ann.csv").write_text(text)
    return image_fixations(tmp_path / "ann.csv", SIZE_OF, **options)


@pytest.mark.parametrize(
    ("shown", "x", "y"),
    [("fit", 500, 250), ("centre", 580, 210), ("stretch", 475, 250), ("1000,400,400,300", 280, 100)],
)
def test_a_fixation_lands_on_the_image_pixel_that_was_under_it(tmp_path, shown, x, y):
    (found,) = mapped(tmp_path, REPORT, screen=(1920, 1080), shown=shown)
    assert found == ("pets/Cat.jpg", "ann", pytest.approx(x), pytest.approx(y), 200)


def test_the_files_own_placement_and_participant_are_used(tmp_path):
    header = (
        "Recording timestamp [ms]\tParticipant name\tGaze point X\tGaze point Y\tPresented Media name\t"
        "Presented Media width\tPresented Media height\t"
        "Presented Media position X\tPresented Media position Y"
    )
    rows = [f"{t}\tP7\t1140\t450\tcat.jpg\t1440\t1080\t240\t0" for t in range(0, 310, 10)]
    assert mapped(tmp_path, "\n".join([header, *rows])) == [("pets/Cat.jpg", "P7", 500, 250, 300)]


def test_gaze_before_an_image_appears_is_not_on_it(tmp_path):
    rows = [f"{t}\t{100 if t < 300 else 700}.0\t200.0\t9.0\t..." for t in range(0, 810, 10)]
    text = "\n".join(["START\t0 \tLEFT", *rows, "MSG\t400 !V IMGLOAD TOP_LEFT cat.jpg 50 20"])
    assert mapped(tmp_path, text) == [("pets/Cat.jpg", "ann", 650, 180, 400)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (REPORT, {"screen": (1920, 1080)}, "--shown fit"),
        (REPORT, {"shown": "fit"}, "--screen"),
        (REPORT, {"shown": "1,2,0,4"}, "does not say how"),
        (REPORT.replace("cat", "dog"), {}, "none of its images"),
        ("t_ms,x,y\n0,5,5", {}, "does not name the images"),
    ],
)
def test_what_cannot_be_known_is_asked_for(tmp_path, text, options, message):
    with pytest.raises(RelookError, match=message):
        mapped(tmp_path, text, **options)


def test_a_name_that_fits_two_images_is_refused_unless_its_folder_tells():
    size_of = sizes_among({"a/1.png": Path(), "b/1.png": Path()}, lambda _: (1, 1))
    assert size_of("stimuli\\b\\1.png")[0] == "b/1.png"
    with pytest.raises(RelookError, match="could be"):
        size_of("1.png")
