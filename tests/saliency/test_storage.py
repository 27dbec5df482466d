"""Model files. Those in format1/ were written by the first release, and every later one must read them alike.

Never write them again: add a folder for each new format. They come from the simulated study, and `maps.npz`
holds what each then predicted for one image.
"""

from pathlib import Path

import numpy as np
import pytest

from relook import RelookError, saliency
from relook.saliency import storage

STORED = Path(__file__).with_name("format1")


@pytest.mark.parametrize("setting", ["cold", "panel"])
@pytest.mark.parametrize("who", ["universal", "likelihood", "similarity", "tensor", "tensor-residual"])
def test_models_of_format_1_predict_what_they_did(who, setting):
    cohort = saliency.load_cohort(STORED / "cohort.safetensors", "cpu")
    person = None if who == "universal" else saliency.load_person(STORED / f"{who}.safetensors")
    panel = saliency.read_fixations(STORED / "panel.csv") if setting == "panel" else None
    density = saliency.predict(STORED / "image.png", cohort, person, panel, size=(16, 12))
    with np.load(STORED / "maps.npz") as maps:
        # The encoder's 8-bit arithmetic differs a little between processors.
        assert abs(density - maps[f"{who} {setting}"]).sum() < 0.1


def test_a_person_of_format_1_takes_more_fixations(study):
    cohort = saliency.load_cohort(STORED / "cohort.safetensors", "cpu")
    before = saliency.load_person(STORED / "likelihood.safetensors")
    after = saliency.calibrate(study.view("ann", images=["0-20.png"]), study.images, cohort, start=before)
    assert (after.images, after.fixations) == (before.images + 1, before.fixations + 12)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.replace(b'"format":"1"', b'"format":"2"'), "has format 2.*Upgrade"),
        (lambda data: data[:-4] + b"1234", "checksum"),
        (lambda data: data[:100], "damaged"),
        (lambda data: data.replace(b'"kind":"person"', b'"kind":"cohort"'), "is a cohort, not a person"),
    ],
)
def test_a_newer_damaged_or_wrong_file_is_refused(tmp_path, change, message):
    (tmp_path / "ann").write_bytes(change((STORED / "likelihood.safetensors").read_bytes()))
    with pytest.raises(RelookError, match=message):
        saliency.load_person(tmp_path / "ann")


def test_the_current_format_has_stored_models():
    assert STORED.with_name(f"format{storage.FORMAT}").is_dir()
