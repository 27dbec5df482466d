"""Learning a cohort from its members' fixations."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError
from relook.core.progress import Progress, silent
from relook.loading.files import cache_folder
from relook.loading.models import pick_device
from relook.saliency import grids, losses, network
from relook.saliency.checks import attach
from relook.saliency.cohort import Cohort, content_maps, frame_for, universal_map
from relook.saliency.descent import Schedule, descend, initial_weights
from relook.saliency.features import DEFAULT_ENCODER, LAYERS, TOKENS, Encoder, Reduction
from relook.saliency.fixations import Fixations, Looks
from relook.saliency.pictures import Images
from relook.saliency.prior import learn_prior
from relook.saliency.scene import DIAGONAL_DEGREES, Frame, Scene
from relook.saliency.storage import Arrays, digest

RECIPE = 1
"""Raise it with any change to the networks or their losses, so that old checkpoints are not resumed."""
HEADS = 5
CONTENT_TRAITS = 32
FEWEST_STEPS = 150
HEAD_SCHEDULE = Schedule(epochs=26, batch=8, rate=4e-3, decay=0.5)
PRESETS = {
    "default": Schedule(epochs=8, batch=8, rate=3e-3, decay=0.5),
    "paper": Schedule(epochs=1000, batch=9, rate=3e-5, momentum=0.9),
}
"""For the multi-task network."""


@dataclass(frozen=True)
class _Example:
    frame: Frame
    features: FloatArray
    looks: Looks

    @property
    def shares(self) -> FloatArray:
        return grids.normalised(self.frame.counts(np.concatenate(list(self.looks.values()))))


@dataclass(frozen=True)
class _Run:
    id: str
    epochs: int | None
    device: str
    progress: Progress

    def train(
        self,
        step: str,
        shapes: dict[str, tuple[int, ...]],
        sets: Sequence[Sequence[tuple[np.ndarray, ...]]],
        loss: Callable,
        schedule: Schedule,
    ) -> list[Arrays]:
        """One network for each set of examples."""
        enough = math.ceil(FEWEST_STEPS / math.ceil(len(sets[0]) / schedule.batch))
        schedule = replace(schedule, epochs=self.epochs or max(schedule.epochs, enough))
        trained: list[Arrays] = []

        def report(epochs: int) -> None:
            self.progress(step, len(trained) * schedule.epochs + epochs, len(sets) * schedule.epochs)

        for seed, examples in enumerate(sets):
            name = digest({}, {"run": self.id, "shapes": shapes, "seed": seed, "schedule": vars(schedule)})
            checkpoint = cache_folder("saliency", "training") / f"{name}.safetensors"
            start = initial_weights(shapes, seed)
            trained.append(descend(start, examples, loss, schedule, checkpoint, self.device, report))
        return trained


def train(
    fixations: Fixations,
    images: Images,
    *,
    pixels_per_degree: float | None = None,
    preset: str = "default",
    epochs: int | None = None,
    encoder: str = DEFAULT_ENCODER,
    tokens: int = TOKENS,
    device: str = "auto",
    progress: Progress = silent,
) -> Cohort:
    """Learn a cohort. If it is stopped, the same call carries on from the last finished epoch."""
    if preset not in PRESETS:
        raise RelookError(f'There is no preset "{preset}". Choose from {", ".join(PRESETS)}.')
    fixations, pictures = attach(fixations, images)
    members, viewings = sorted(fixations.observers), fixations.by_image()
    if len(members) < 2 or len(viewings) < 2:
        raise RelookError(
            f"A cohort needs 2 observers and 2 images at the least, and these fixations have {len(members)} "
            f"and {len(viewings)}. For one person, use `relook saliency calibrate`."
        )
    names, model = sorted(viewings), Encoder(encoder, LAYERS, tokens, pick_device(device))
    frames = [
        frame_for(pictures[name].size, model.map_shape(pictures[name]), pixels_per_degree, DIAGONAL_DEGREES)
        for name in names
    ]
    for done, name in enumerate(names, 1):
        model(pictures[name])
        progress("Encoding images", done, len(names))
    reduction = Reduction.fit(model, [pictures[name] for name in names])
    examples = [
        _Example(frame, reduction(model(pictures[name])).astype(np.float16), viewings[name])
        for name, frame in zip(names, frames, strict=True)
    ]
    data = {f"{pictures[n].key} {n} {who}": xy for n in names for who, xy in viewings[n].items()}
    facts = {"recipe": RECIPE, "encoder": model.version, "degree": pixels_per_degree}
    run = _Run(digest(data | {"axes": reduction.axes}, facts), epochs, model.device, progress)

    heads, scenes, axes = _train_universal(run, examples)
    decoders = _train_decoders(run, examples, scenes, members, PRESETS[preset])
    prior = learn_prior([(scene, one.looks) for scene, one in zip(scenes, examples, strict=True)], progress)
    degrees = float(np.median([frame.diagonal_degrees for frame in frames]))
    return Cohort(members, model, degrees, reduction, heads, decoders, axes, prior)


def _train_universal(run: _Run, examples: Sequence[_Example]) -> tuple[list[Arrays], list[Scene], FloatArray]:
    """The heads; each image's scene, by the one head that never saw it; and the axes of its content."""
    count = min(HEADS, len(examples))
    pairs = [(example.features, example.shares) for example in examples]
    sets = [[pair for index, pair in enumerate(pairs) if index % count != head] for head in range(count)]
    shapes = network.head_shapes(examples[0].features.shape[2])
    heads = run.train("Training the universal map", shapes, sets, losses.head_loss, HEAD_SCHEDULE)
    axes = _content_axes(pairs)
    scenes = []
    for index, example in enumerate(examples):
        features = example.features.astype(np.float32)
        universal = universal_map([heads[index % count]], features, example.frame)
        scenes.append(Scene(example.frame, universal, content_maps(features, axes)))
    return heads, scenes, axes


def _content_axes(pairs: Sequence[tuple[FloatArray, FloatArray]]) -> FloatArray:
    """The directions in which the things that people looked at within one image differ the most."""
    moments = []
    for features, shares in pairs[:: len(pairs) // 250 + 1]:
        weights = grids.normalised(grids.resize(shares, features.shape[:2])).ravel()
        flat = features.reshape(len(weights), -1).astype(np.float32)
        spread = (flat - weights @ flat) * np.sqrt(weights)[:, None]
        moments.append(spread.T @ spread)
    variances, axes = np.linalg.eigh(np.mean(moments, axis=0))
    top = slice(None, -CONTENT_TRAITS - 1, -1)
    return axes[:, top] / np.sqrt(variances[top].mean() + 1e-6)


def _train_decoders(
    run: _Run,
    examples: Sequence[_Example],
    scenes: Sequence[Scene],
    members: Sequence[str],
    schedule: Schedule,
) -> Arrays:
    rows = []
    for example, scene in zip(examples, scenes, strict=True):
        smooth, shape = example.frame.blur(scene.universal), example.features.shape[:2]
        viewed = np.array([member in example.looks for member in members], np.float32)
        true = [example.frame.true_map(example.looks[m]) if m in example.looks else smooth for m in members]
        differences = grids.resize(np.array(true) - smooth, shape) * smooth.size / network.DIFFERENCE_UNIT
        rows.append(
            (example.features, network.decoder_input(smooth, shape), np.moveaxis(differences, 0, 2), viewed)
        )
    shapes = network.decoder_shapes(examples[0].features.shape[2], len(members))
    return run.train("Training each member's map", shapes, [rows], losses.decoder_loss, schedule)[0]
