"""What calibration learns of one person."""

from dataclasses import dataclass, fields
from pathlib import Path

from relook.saliency.storage import Arrays, read_model, write_model


@dataclass(frozen=True, eq=False)
class Person:
    name: str
    method: str
    cohort: str
    """The id of the cohort that the weights build on."""
    diagonal_degrees: float
    """How large the images were to the eye. New ones are taken to be as large, unless told."""
    images: int
    fixations: int
    members: list[str]
    """The cohort's or the panel's observers, in the order that the weights name them."""
    weights: Arrays

    def save(self, path: Path | str) -> None:
        facts = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "weights"}
        write_model(Path(path), "person", self.weights, facts)


def load_person(path: Path | str) -> Person:
    weights, facts = read_model(Path(path), "person", "calibrate")
    return Person(weights=weights, **facts)
