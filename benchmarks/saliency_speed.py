"""How long the saliency methods take. Name the parts to run: tensor, tensorly, person or image."""

import sys
from functools import partial
from itertools import islice

import numpy as np
from PIL import Image

from benchmarks.common import print_table, timed
from benchmarks.saliency_studies import PSM_FRAME, osie, psm
from relook import saliency
from relook.saliency import grids, network, tensor


def median_seconds(work, inputs):
    return float(np.median([timed(lambda given=given: work(given))[1] for given in inputs]))


def regression_problem():
    """100 of PSM's images: 20 people's maps, and another's."""
    people = psm().observers[:21]
    images = [looks for looks in psm().by_image().values() if looks.keys() >= set(people)][:100]
    maps = grids.peaked(np.array([[PSM_FRAME.true_map(looks[p]) for p in people] for looks in images]))
    return np.ascontiguousarray(maps[:, :20]), maps[:, 20]


def time_tensor():
    problem = regression_problem()
    yield (
        "tensor regression to convergence: I = 100, P = 20, 36x64, R = 50",
        timed(lambda: tensor.fit(*problem, 50, 1000))[1],
        None,
    )


def time_tensorly():
    from tensorly.regression import CPRegressor

    inputs, outputs = (grids.resize(maps, (12, 16)).astype(float) for maps in regression_problem())
    sweeps = tensor.sweeps(inputs, outputs, tensor.initial_factors(inputs, outputs, 30, 0), 1000)
    peer = CPRegressor(30, reg_W=1000, n_iter_max=1, random_state=0, verbose=0)
    ours = timed(lambda: list(islice(sweeps, 10)))[1] / 10
    yield "one sweep at 12x16, R = 30, against tensorly", ours, timed(lambda: peer.fit(inputs, outputs))[1]


def time_person():
    fixations, pictures = osie()
    cohort, names = saliency.load_cohort(), list(pictures)
    for count in (10, 100):
        own = [fixations.among([observer], names[:count]) for observer in fixations.observers[:5]]
        calibrate = partial(saliency.calibrate, images={name: pictures[name] for name in names[:count]})
        person = calibrate(own[0], cohort=cohort)
        # A cohort just loaded has the features on disk, and no maps in memory.
        fresh = [partial(calibrate, table, cohort=saliency.load_cohort()) for table in own[1:]]
        yield f"calibrate on {count} images", median_seconds(lambda work: work(), fresh), None
    further = median_seconds(partial(saliency.predict, pictures[names[0]].source, cohort), [person] * 25)
    yield "each further person's map, 800x600", further, None


def time_image():
    import torch
    from transformers import Dinov2Model

    from relook.saliency.descent import convolve

    cohort = saliency.load_cohort(device="cpu")
    model = Dinov2Model.from_pretrained(cohort.encoder.name).eval()
    heads = [{name: torch.tensor(values) for name, values in head.items()} for head in cohort.heads]
    mean, axes, place = map(
        torch.tensor, (cohort.reduction.mean, cohort.reduction.axes, network.places((24, 32)))
    )

    @torch.inference_mode()
    def plain(image):
        pixels = (np.array(image.resize((448, 336))) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        states = model(
            torch.tensor(pixels[None]).permute(0, 3, 1, 2).float(), output_hidden_states=True
        ).hidden_states
        tokens = torch.cat([model.layernorm(states[layer])[:, 1:] for layer in cohort.encoder.layers], dim=2)
        features = ((tokens - mean) @ axes).reshape(1, 24, 32, -1)
        logits = torch.stack([network.head(head, features, place, convolve) for head in heads])
        density = logits.flatten(1).softmax(1).mean(0).reshape(1, 1, 48, 64)
        return torch.nn.functional.interpolate(density, (600, 800), mode="bilinear")

    # Noise makes each image new to the cache.
    noise = np.random.default_rng().integers(0, 2, (600, 800, 3), np.uint8)
    images = [
        Image.fromarray(picture.pixels((800, 600)) ^ noise) for picture in islice(osie()[1].values(), 16)
    ]
    ours = median_seconds(lambda image: saliency.predict(image, cohort), images)
    yield "a new image, against float32 PyTorch", ours, median_seconds(plain, images)


PARTS = {"tensor": time_tensor, "tensorly": time_tensorly, "person": time_person, "image": time_image}

if __name__ == "__main__":
    found = (row for name in sys.argv[1:] or PARTS for row in PARTS[name]())
    print_table(
        ["work", "Relook", "peer", "ratio"],
        (
            [
                work,
                f"{ours * 1000:,.1f} ms",
                *((f"{peer * 1000:,.0f} ms", f"{peer / ours:.1f}x") if peer else ("", "")),
            ]
            for work, ours, peer in found
        ),
    )
