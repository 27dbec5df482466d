import numpy as np
import pytest

from relook import RelookError, saliency
from relook.saliency import selection
from relook.saliency.detector import Detector
from relook.saliency.pictures import Picture
from tests.saliency.study import Study


def test_an_objects_variance_is_the_papers():
    maps = np.zeros((2, 2, 4))
    maps[0, 0, :2], maps[0, 1, 3] = 1, 4
    left, corner, empty = (0, 0, 0.5, 1), (0.75, 0.5, 1, 1), (0.5, 0, 0.75, 1)
    found = selection.object_variances(maps, np.array([(7, *left), (9, *corner), (9, *empty)]))
    # On the left, four of eight values lie 0.5 from the mean. In the corner, both lie 2 from it.
    assert found == {7: 4 * 0.25 / 8, 9: 4}


def test_categories_are_covered_before_variance_counts():
    variances = [{1: 9.0}, {1: 0.1, 2: 0.1}, {3: 0.2}, {1: 5.0}, {3: 0.3}, {}]
    assert selection.most_objects(variances, 5) == [1, 4, 0, 3, 2]


def test_an_image_that_teaches_something_new_beats_a_second_of_the_best():
    informations = [np.diag(values) for values in ([5.0, 0], [4.9, 0], [0, 2.0], [0.01, 0.01])]
    assert selection.most_informative(informations, np.eye(2), 2) == [0, 2]


def test_pictures_with_both_shapes_are_chosen_over_blank_ones_and_copies(cohort, unseen):
    blanks = {f"blank{shade}": np.full((240, 320, 3), shade, np.uint8) for shade in (190, 200, 210)}
    pool = blanks | unseen.images | {"copy": unseen.images["1-00.png"].copy()}
    chosen = saliency.select(pool, 7, cohort)
    assert chosen[0] in unseen.images and set(chosen) == pool.keys() - {"copy"}
    with pytest.raises(RelookError, match="8 of 7 different images"):
        saliency.select(pool, 8, cohort)


def test_the_detector_finds_the_person_and_selection_goes_by_the_panels_disagreement(cohort, portrait):
    person, detector = 1, Detector(device="cpu")
    [box] = [row[1:] for row in detector(Picture.of(portrait)) if row[0] == person]
    assert (box[:2] < (0.3, 0.1)).all() and (box[2:] > (0.7, 0.9)).all()
    blank = Study.draw(1).images["0-00.png"].point(lambda _: 200)
    detector(Picture.of(blank))
    images = {"blank": blank, "portrait": portrait}
    panel = saliency.Fixations(
        ["blank", "blank", "portrait", "portrait"], [*"abab"], [(9, 9), (9, 9), (260, 200), (260, 480)]
    )
    assert saliency.select(images, 1, cohort, "objects", panel) == ["portrait"]


def test_broken_images_are_named_and_left_out(cohort, unseen, tmp_path, caplog):
    whole = (unseen.save(tmp_path) / "1-00.png").read_bytes()
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "cut.png").write_bytes(whole[: len(whole) // 2])
    assert sorted(saliency.select(tmp_path, 4, cohort)) == list(unseen.images)
    assert "empty.jpg" in caplog.text and "cut.png" in caplog.text
