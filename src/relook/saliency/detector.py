"""Objects in an image, found by DETR, for the paper's image selection."""

import json
import re
from functools import cached_property
from typing import Any

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError
from relook.loading.models import model_folder, pick_device
from relook.saliency.pictures import Picture

DEFAULT_DETECTOR = "facebook/detr-resnet-50"
SHORT_SIDE_PX, LONG_SIDE_PX = 480, 1333
"""The smallest and the largest side that DETR was trained on."""
MIN_SCORE = 0.7

# The published weights name their backbone as timm does. These are the names in transformers' own ResNet.
_RENAMES = (
    (r"\.model\.conv1\.", ".model.embedder.embedder.convolution."),
    (r"\.model\.bn1\.", ".model.embedder.embedder.normalization."),
    (r"\.layer(\d)\.(\d+)\.", lambda m: f".encoder.stages.{int(m[1]) - 1}.layers.{m[2]}."),
    (r"\.conv(\d)\.", lambda m: f".layer.{int(m[1]) - 1}.convolution."),
    (r"\.bn(\d)\.", lambda m: f".layer.{int(m[1]) - 1}.normalization."),
    (r"\.downsample\.0\.", ".shortcut.convolution."),
    (r"\.downsample\.1\.", ".shortcut.normalization."),
)


def _renamed(key: str) -> str:
    for pattern, replacement in _RENAMES:
        key = re.sub(pattern, replacement, key)
    return key


class Detector:
    """DETR with a ResNet-50 backbone, by hub name or from a folder. It loads on the first uncached image."""

    def __init__(self, name: str = DEFAULT_DETECTOR, device: str = "auto") -> None:
        self.name, self.device = name, device

    def __call__(self, picture: Picture) -> FloatArray:
        """One row an object: COCO category, then left, top, right and bottom in fractions of the image."""
        kind = f"objects {self.name} {SHORT_SIDE_PX} {MIN_SCORE}"
        return picture.remembered(kind, lambda: self._detect(picture))

    @cached_property
    def _model(self) -> Any:
        import torch
        from safetensors.torch import load_file
        from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig, logging

        logging.disable_progress_bar()
        folder = model_folder(self.name, ("config.json", "model.safetensors"), "--detector")
        settings = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        settings |= {"backbone": None, "backbone_config": ResNetConfig(out_features=["stage4"])}
        weights = load_file(folder / "model.safetensors")
        weights = {_renamed(key): value for key, value in weights.items() if "num_batches" not in key}
        model, report = DetrForObjectDetection.from_pretrained(
            None, config=DetrConfig(**settings), state_dict=weights, output_loading_info=True
        )
        if report["missing_keys"]:
            raise RelookError(f'"{self.name}" is not a DETR model with a ResNet-50 backbone.')
        return model.to(pick_device(self.device), memory_format=torch.channels_last).eval()

    def _detect(self, picture: Picture) -> FloatArray:
        import torch

        from relook.saliency.precision import quick_arithmetic

        scale = min(SHORT_SIDE_PX / min(picture.size), LONG_SIDE_PX / max(picture.size))
        width, height = (max(32, round(side * scale)) for side in picture.size)
        pixels = (picture.pixels((width, height)) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        batch = torch.from_numpy(pixels[None]).permute(0, 3, 1, 2).float().to(self._model.device)
        with torch.no_grad(), quick_arithmetic(batch.device.type):
            found = self._model(pixel_values=batch)
        scores = found.logits[0].float().softmax(-1)[:, :-1].cpu().numpy()  # The last class is "no object".
        centre, size = np.split(found.pred_boxes[0].float().cpu().numpy(), 2, axis=1)
        corners = np.hstack([centre - size / 2, centre + size / 2]).clip(0, 1)
        return np.column_stack([scores.argmax(1), corners])[scores.max(1) >= MIN_SCORE]
