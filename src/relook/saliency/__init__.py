"""Where people look: universal and personal maps, image selection and metrics.

Names are imported on first use, since training needs PyTorch and prediction does not.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from relook.saliency.api import calibrate, drift, predict, predict_all, select  # noqa: F401
    from relook.saliency.cohort import Cohort, load_cohort  # noqa: F401
    from relook.saliency.drawing import heat_layer, overlay  # noqa: F401
    from relook.saliency.evaluation import evaluate  # noqa: F401
    from relook.saliency.fixations import Fixations  # noqa: F401
    from relook.saliency.offset import Drift, find_shift  # noqa: F401
    from relook.saliency.person import Person, load_person  # noqa: F401
    from relook.saliency.pictures import list_images  # noqa: F401
    from relook.saliency.tables import read_fixations, write_fixations  # noqa: F401
    from relook.saliency.training import train  # noqa: F401

_NAMES = {
    "api": ("calibrate", "drift", "predict", "predict_all", "select"),
    "cohort": ("Cohort", "load_cohort"),
    "drawing": ("heat_layer", "overlay"),
    "evaluation": ("evaluate",),
    "fixations": ("Fixations",),
    "offset": ("Drift", "find_shift"),
    "person": ("Person", "load_person"),
    "pictures": ("list_images",),
    "tables": ("read_fixations", "write_fixations"),
    "training": ("train",),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
