import numpy as np
import pytest
import torch

from relook import RelookError, saliency
from relook.saliency import descent, grids, losses, network
from relook.saliency.pictures import Picture
from relook.saliency.training import PRESETS
from tests.saliency.study import mass_near


def test_the_universal_map_finds_the_shapes_in_new_images(cohort, unseen):
    for name, image in unseen.images.items():
        density = saliency.predict(image, cohort)
        assert min(mass_near(density, unseen.discs[name]), mass_near(density, unseen.squares[name])) > 0.15


def test_each_members_decoder_learns_that_members_liking(cohort, unseen):
    for name, image in unseen.images.items():
        maps = cohort.scene(Picture.of(image)).members
        squares, discs = (grids.normalised(grids.resize(maps[m], image.size[::-1])) for m in ("m0", "m5"))
        assert mass_near(discs, unseen.discs[name]) > mass_near(squares, unseen.discs[name]) + 0.1


def test_numpy_runs_the_networks_as_pytorch_does():
    random = np.random.default_rng(0)
    features = random.normal(size=(2, 5, 7, 6))
    for run, shapes, extra in (
        (network.head, network.head_shapes(6), network.places((5, 7)).astype(float)),
        (network.decoders, network.decoder_shapes(6, 3), random.normal(size=(2, 5, 7, 2))),
    ):
        weights = {
            name: random.normal(size=w.shape) for name, w in descent.initial_weights(shapes, 0).items()
        }
        tensors = {name: torch.tensor(values) for name, values in weights.items()}
        expected = run(tensors, torch.tensor(features), torch.tensor(extra), descent.convolve)
        assert np.allclose(run(weights, features, extra), [part.numpy() for part in expected])


def test_the_multi_task_loss_sums_three_layers_over_those_who_saw_the_image():
    silent = descent.initial_weights(network.decoder_shapes(6, 2), 0)
    weights = {name: torch.tensor(values) for name, values in silent.items()}
    inputs = (
        torch.ones(1, 4, 5, 6),
        torch.ones(1, 4, 5, 2),
        torch.full((1, 4, 5, 2), 2.0),
        torch.tensor([[1, 0]]),
    )
    assert losses.decoder_loss(weights, np.random.default_rng(0), *inputs) == 3 * 4 * 5 * 2**2


@pytest.mark.parametrize("momentum", [None, 0.9])
def test_stopped_training_resumes_to_the_same_weights(tmp_path, momentum):
    examples = [(np.float32([n, 1]), np.float32([2 * n + 1])) for n in np.linspace(-1, 1, 10)]
    heard = []

    def run(folder, stop_at=None):
        def report(epochs):
            heard.append(epochs)
            if epochs == stop_at:
                raise KeyboardInterrupt

        def loss(weights, random, inputs, outputs):
            return (inputs @ weights["w"] - outputs[:, 0]).square().sum()

        schedule = descent.Schedule(epochs=6, batch=4, rate=0.05, momentum=momentum)
        start = {"w": np.zeros(2, np.float32)}
        return descent.descend(start, examples, loss, schedule, tmp_path / folder / "c", "cpu", report)["w"]

    with pytest.raises(KeyboardInterrupt):
        run("stopped", stop_at=3)
    resumed = run("stopped")
    assert heard == [0, 1, 2, 3, 3, 4, 5, 6]
    assert resumed.min() > 0.1 and resumed == pytest.approx(run("whole"))


def test_the_papers_preset_is_the_papers_sgd():
    optimiser = PRESETS["paper"].optimiser({"w": torch.zeros(1, requires_grad=True)})
    assert isinstance(optimiser, torch.optim.SGD) and optimiser.defaults["momentum"] == 0.9
    assert (PRESETS["paper"].epochs, PRESETS["paper"].batch, PRESETS["paper"].rate_at(0.7)) == (1000, 9, 3e-5)


def test_one_observer_is_no_cohort(study):
    with pytest.raises(RelookError, match="calibrate"):
        saliency.train(study.view("ann"), study.images)
