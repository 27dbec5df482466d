"""From what a user types to an encoder."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from relook.core.errors import RelookError
from relook.core.progress import Progress, silent
from relook.images.encoders.checkpoint import Checkpoint
from relook.images.encoders.pixels import PixelEncoder
from relook.images.encoders.pretrained import Dinov2Encoder, PretrainedEncoder
from relook.images.encoders.protocol import Encoder
from relook.loading.models import WEIGHTS, downloaded_folder, model_folder

TEXT_WEIGHTS = (*WEIGHTS, "tokenizer.json", "tokenizer_config.json")


def _picsom() -> Encoder:
    from relook.images.picsom import PicsomEncoder  # It brings OpenCV and SciPy with it.

    return PicsomEncoder()


BUILT_IN: dict[str, Callable[[], Encoder]] = {"pixels": PixelEncoder, "picsom": _picsom}
BY_MODEL_TYPE = {"dinov2": Dinov2Encoder}
"""Models of any other type get `PretrainedEncoder`."""


@dataclass(frozen=True)
class Choice:
    """An encoder as asked for. It is plain data, so a cluster's workers can each open their own."""

    name: str
    """A key of `BUILT_IN`, a hub name or a folder."""
    device: str = "auto"
    second: bool = False
    """It gives the second opinion, so it has to read text as well."""

    def at_hand(self) -> bool:
        """Whether it opens without a download."""
        return self.name in BUILT_IN or downloaded_folder(self.name, self._files) is not None

    def open(self, progress: Progress = silent) -> Encoder:
        """`progress` hears of a download."""
        built_in = self.name in BUILT_IN and not self.second
        return BUILT_IN[self.name]() if built_in else self.open_pretrained(progress)

    def open_pretrained(self, progress: Progress = silent) -> PretrainedEncoder:
        checkpoint = Checkpoint(self._folder(progress))
        if self.second and "text_config" not in checkpoint.config:
            raise RelookError(
                f'"{self.name}" cannot read text. Pass --text-encoder a model such as SigLIP or CLIP.'
            )
        return BY_MODEL_TYPE.get(checkpoint.kind, PretrainedEncoder)(checkpoint, self.device, not self.second)

    @property
    def _files(self) -> tuple[str, ...]:
        return TEXT_WEIGHTS if self.second else WEIGHTS

    def _folder(self, progress: Progress) -> Path:
        if not self.second:
            return model_folder(self.name, self._files, "--encoder", progress)
        try:
            return model_folder(self.name, self._files, "--text-encoder", progress)
        except RelookError as error:
            raise RelookError(f"{error} `--text-encoder none` does without it.") from error
