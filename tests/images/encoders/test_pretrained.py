import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from sklearn.datasets import load_sample_images
from tokenizers import Tokenizer, models, pre_tokenizers

from relook.core.collection import Collection
from relook.core.errors import RelookError
from relook.images.encoders.patches import PatchTokens
from relook.images.encoders.pytorch import TorchModel
from relook.images.encoders.table import Choice
from relook.images.indexer import Indexer
from relook.images.settings import DEFAULT_ENCODER, IndexSettings
from relook.loading.models import model_folder

TINY = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 128}
VISION = TINY | {"image_size": 32, "patch_size": 8}
TEXT = TINY | {"vocab_size": 4, "max_position_embeddings": 8, "eos_token_id": 0, "pad_token_id": 0}
CONFIGS = {
    "dinov2": VISION,
    "vit": VISION,
    "resnet": {"embedding_size": 8, "hidden_sizes": [16, 64], "depths": [1, 1]},
    "siglip": {"vision_config": VISION | {"image_size": 36}, "text_config": TEXT},
    "clip": {"vision_config": VISION, "text_config": TEXT},
}


@pytest.fixture(scope="module")
def photos():
    """A temple and a flower."""
    return [Image.fromarray(pixels) for pixels in load_sample_images().images]


def saved(kind, folder):
    """A small model of a real architecture with random weights, saved as a user would save it."""
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **CONFIGS[kind]))
    model.save_pretrained(folder)
    words = Tokenizer(models.WordLevel({"<pad>": 0, "?": 1, "cat": 2, "dog": 3}, "?"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    options = {"pad_token": "<pad>", "model_input_names": ["input_ids"]}
    transformers.PreTrainedTokenizerFast(tokenizer_object=words, **options).save_pretrained(folder)
    return model.eval()


def scaled(pixels):
    floats = (np.asarray(pixels) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return torch.tensor(floats, dtype=torch.float32).permute(0, 3, 1, 2)


def cosines(ours, theirs):
    return torch.cosine_similarity(torch.tensor(ours, dtype=torch.float32), torch.as_tensor(theirs), dim=-1)


@torch.inference_mode()
def test_dinov2_in_eight_bits_agrees_with_transformers_whatever_its_batch(photos):
    reference = transformers.AutoModel.from_pretrained(model_folder(DEFAULT_ENCODER))
    encoder = Choice(DEFAULT_ENCODER, "cpu").open()
    wide, tall = encoder.prepare(photos[0]), encoder.prepare(photos[1].rotate(90, expand=True))
    vectors = encoder.encode([wide, tall, wide[::-1]])
    for row, pixels in enumerate([wide, tall]):
        tokens = reference(scaled([pixels])).last_hidden_state[0]
        assert cosines(vectors["looks"][row], tokens[0]) > 0.99
        assert cosines(vectors["details"][row], torch.cat([tokens[1:].mean(0), tokens[1:].amax(0)])) > 0.99
    np.testing.assert_array_equal(encoder.encode([wide])["looks"][0], vectors["looks"][0])

    states = reference(scaled([wide]), output_hidden_states=True).hidden_states
    expected = torch.stack([reference.layernorm(states[layer])[0, 1:] for layer in (2, 5)])
    ours = PatchTokens(DEFAULT_ENCODER, (2, 5), "cpu")(wide[None])[0]
    assert cosines(ours, expected.reshape(2, wide.shape[0] // 14, -1, 384)).min() > 0.99


def test_siglip_knows_the_flower_from_the_temple_without_importing_pytorch(photos, tmp_path):
    for number, photo in enumerate(photos):
        photo.save(tmp_path / f"{number}.jpg")
    code = """import pathlib, sys
from relook.core.collection import Collection
from relook.images.indexer import Indexer, IndexSettings
files, tags = ["0.jpg", "1.jpg"], ["Flower", "dining_table", "buildings/temple"]
indexer = Indexer(Collection(pathlib.Path(), files, files, [(), ()]), IndexSettings(device="cpu"))
indexer.second_pass([1, 0])
indexer.name_tags(tags)
evidence = indexer.evidence(tags)
print(*(evidence.second.values @ evidence.names.T).argmax(axis=1), "torch" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "2 0 False\n"


@pytest.mark.parametrize("kind", CONFIGS)
@torch.inference_mode()
def test_a_model_in_a_folder_gives_its_own_vectors(kind, photos, tmp_path):
    model = saved(kind, tmp_path)
    encoder = Choice(str(tmp_path), "cpu").open()
    prepared = [encoder.prepare(photo) for photo in photos]
    output = getattr(model, "get_image_features", model)(scaled(prepared))
    expected = output.last_hidden_state[:, 0] if kind == "vit" else output.pooler_output.flatten(1)
    assert cosines(encoder.encode(prepared)["looks"], expected).min() > 0.999


@pytest.mark.parametrize("kind", ["dinov2", "siglip"])
def test_the_gpus_code_gives_the_cpus_vectors(kind, photos, tmp_path):
    saved(kind, tmp_path)
    encoder = Choice(str(tmp_path), "cpu").open()
    pixels = np.stack([encoder.prepare(photo) for photo in photos])
    device = "cuda" if torch.cuda.is_available() else "cpu"
    theirs = TorchModel(encoder.checkpoint, device).images(pixels)
    for ours, other in zip(encoder.encode(pixels).values(), theirs, strict=True):
        assert cosines(ours, other).min() > 0.999


@pytest.mark.parametrize("kind", ["siglip", "clip"])
@torch.inference_mode()
def test_names_are_the_text_models_and_second_opinions_go_where_asked(kind, photos, tmp_path):
    model = saved(kind, tmp_path / "model")
    files = ["0.jpg", "1.jpg"]
    for file, photo in zip(files, photos, strict=True):
        photo.save(tmp_path / file)
    settings = IndexSettings("pixels", str(tmp_path / "model"), "cpu")
    indexer = Indexer(Collection(tmp_path, files, files, [(), ()]), settings)
    indexer.second_pass([1])
    indexer.name_tags(["dog", "Cat"])
    evidence = indexer.evidence(["Cat", "dog", "new"])
    words = torch.tensor([[1, 1, 1, 1, tag, 1, 0, 0] for tag in (2, 3)])
    assert cosines(evidence.names[:2], model.get_text_features(words).pooler_output).min() > 0.999
    assert not evidence.names[2].any()
    assert evidence.second.ready.tolist() == [False, True]


def test_other_weights_in_the_same_folder_have_another_version(tmp_path):
    model = saved("dinov2", tmp_path)
    before = Choice(str(tmp_path)).open().version
    model.layernorm.bias.data += 1
    model.save_pretrained(tmp_path)
    assert Choice(str(tmp_path)).open().version != before


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "holds no model.safetensors"),
        ("model.safetensors", b"cut short", "Could not use the model"),
        ("config.json", b"[1", "Could not use the model"),
        ("config.json", None, "Could not use the model"),
        ("config.json", b'{"model_type": "dinov2"}', "Could not use the model"),
    ],
)
def test_a_broken_model_folder_is_refused_in_one_line(file, content, message, photos, tmp_path):
    saved("dinov2", tmp_path)
    (tmp_path / file).unlink()
    if content:
        (tmp_path / file).write_bytes(content)
    with pytest.raises(RelookError, match=message) as raised:
        encoder = Choice(str(tmp_path), "cpu").open()
        encoder.encode([encoder.prepare(photos[0])])
    assert "\n" not in str(raised.value)


def test_a_model_that_cannot_read_is_refused_as_the_second_opinion(tmp_path):
    saved("vit", tmp_path)
    with pytest.raises(RelookError, match="cannot read text"):
        Choice(str(tmp_path), second=True).open()
