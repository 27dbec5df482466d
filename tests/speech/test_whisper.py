import shutil

import numpy as np
import pytest

from relook.core.errors import RelookError
from relook.loading.models import model_folder
from relook.speech.spectrogram import log_mel, thinned_window
from relook.speech.transcripts import Opening, Transcripts, prompted
from relook.speech.whisper import Whisper, load_whisper
from tests.speech.voices import spoken

TINY = "openai/whisper-tiny.en"


@pytest.mark.parametrize("sounding", [9, 54, 1480, 1500])
def test_the_thinned_window_keeps_all_sound_and_stands_for_every_frame(sounding):
    places, counts = thinned_window(sounding, 40)
    assert places[:sounding].tolist() == list(range(sounding))
    assert len(places) <= sounding + 40
    assert counts.sum() == 1500


def test_spectrogram_and_scores_agree_with_transformers_on_the_full_window():
    import torch
    from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

    clip, ours = spoken("golden retriever"), load_whisper(TINY)
    features = WhisperFeatureExtractor()(clip, sampling_rate=16000, return_tensors="pt").input_features
    assert log_mel(clip, 1500, 80) == pytest.approx(features[0].numpy(), abs=1e-3)

    opening = ours.opening("en")
    texts = ours.tokens([" Golden Retriever", " golden retriever", " Golden Gate", " table"])
    theirs, expected = WhisperForConditionalGeneration.from_pretrained(model_folder(TINY)), []
    with torch.no_grad():
        encoded = theirs.model.encoder(features)
        for tokens in texts:
            logits = theirs(
                encoder_outputs=encoded, decoder_input_ids=torch.tensor([opening + tokens])
            ).logits
            rows = logits[0, len(opening) - 1 :].log_softmax(-1)
            expected.append(
                float(rows[range(len(tokens)), tokens].sum() + rows[-1, [*ours.stops, ours.end]].logsumexp(0))
            )
    assert np.ptp(expected) > 8
    assert Transcripts(ours, ours.encode(clip), Opening(opening)).score(texts) == pytest.approx(
        expected, abs=0.7, rel=0.1
    )


def test_a_prompt_that_was_read_beforehand_scores_as_one_read_with_the_transcript():
    model, prompt = load_whisper(TINY), " Lamp. Sofa."
    clip, texts = model.encode(spoken("table")), model.tokens([" Table", " cable", " Sofa"])
    whole = Opening(model.tokens([f"<|startofprev|>{prompt}"])[0] + model.opening("en"))
    expected = Transcripts(model, clip, whole).score(texts)
    scores = Transcripts(model, clip, prompted(model, "en", prompt, clip)).score(texts)
    assert scores == pytest.approx(expected, abs=0.5)
    assert Transcripts(model, clip, Opening(model.opening("en"))).score(texts)[2] < scores[2] - 2


def test_a_damaged_cache_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("RELOOK_CACHE", str(tmp_path))
    clip = spoken("table")
    before = Whisper(TINY).encode(clip)
    for graph in tmp_path.glob("speech/*.onnx"):
        graph.write_bytes(graph.read_bytes()[:1000])
    assert np.array_equal(Whisper(TINY).encode(clip).keys_and_values, before.keys_and_values)


def test_a_folder_without_the_weights_says_what_it_should_hold(tmp_path):
    shutil.copy(model_folder(TINY) / "config.json", tmp_path)
    with pytest.raises(RelookError, match=r"--speech-model .* model\.safetensors"):
        Whisper(str(tmp_path))
