import numpy as np
import pytest

from relook.core.errors import RelookError
from relook.speech import Recogniser
from tests.speech.voices import recorded, spoken

TAGS = [
    "golden retriever",
    "dining_table",
    "tvmonitor",
    "pottedplant",
    "7",
    "animals/elephant",
    "bicycle",
    "🐈",
    "",
    "caf\udce9",
]


@pytest.mark.parametrize(
    ("said", "tag"),
    [
        ("golden retriever", "golden retriever"),
        ("dining table", "dining_table"),
        ("TV monitor", "tvmonitor"),
        ("potted plant", "pottedplant"),
        ("seven", "7"),
        ("elephant", "animals/elephant"),
        ("television", "tvmonitor"),
    ],
)
def test_a_tag_is_heard_as_it_is_said_or_by_its_alias(said, tag):
    heard = Recogniser(TAGS, {"tvmonitor": "television"}).hear(spoken(said))
    assert (heard.tag, heard.refusal) == (tag, None)
    assert heard.confidence > 0.8


def test_a_word_is_refused_until_it_is_a_tag():
    assert Recogniser(TAGS).hear(spoken("umbrella"), likely=TAGS).refusal == "no tag"
    assert Recogniser([*TAGS, "umbrella"]).hear(spoken("umbrella")).tag == "umbrella"


@pytest.mark.parametrize(
    "said", ["that is not a bicycle", "what time is it", "bicycle. I think that one is fine"]
)
def test_a_sentence_is_no_tag(said):
    assert Recogniser(TAGS).hear(spoken(said)).tag is None


def test_noise_is_refused_even_among_the_words_that_whisper_makes_up_for_it():
    recogniser, rng = Recogniser(["you", "thank you", "bye", "music"]), np.random.default_rng(1)
    hum = np.sin(np.arange(20000) / 20)
    for noise in (rng.normal(size=20000), np.cumsum(rng.normal(size=30000)), hum):
        assert recogniser.hear(noise).refusal == "no tag"


@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(16000), np.full(16000, 0.3), np.ones(3)])
def test_an_empty_or_silent_clip_is_called_silence(samples):
    assert Recogniser(TAGS).hear(samples).refusal == "silence"


def test_a_quiet_word_amid_thirty_seconds_of_silence_is_heard():
    clip = np.zeros(30 * 16000)
    clip[300_000 : 300_000 + len(spoken("bicycle"))] = spoken("bicycle") / 100
    assert Recogniser(TAGS).hear(clip).tag == "bicycle"


@pytest.mark.parametrize(
    ("said", "alike"),
    [("flower", ["flour", "flower"]), ("seven", ["7", "seven"]), ("ice cream", ["IceCream", "ice_cream"])],
)
def test_tags_that_sound_alike_are_both_offered_unless_one_is_suggested(said, alike):
    recogniser = Recogniser(["bicycle", *alike])
    heard = recogniser.hear(spoken(said))
    assert (heard.tag, heard.refusal, sorted(heard.candidates)) == (None, "alike", alike)
    assert [recogniser.hear(spoken(said), likely=[tag]).tag for tag in alike] == alike


def test_a_suggestion_does_not_overrule_what_was_clearly_said():
    assert Recogniser(TAGS).hear(spoken("seven"), likely=["bicycle"]).tag == "7"


def test_a_phrase_is_not_taken_for_the_tag_that_it_starts_with():
    recogniser = Recogniser(["tiger", "tiger shark"])
    assert [recogniser.hear(spoken(tag)).tag for tag in recogniser.tags] == recogniser.tags


def test_too_many_tags_are_refused_before_a_model_is_looked_for():
    with pytest.raises(RelookError, match="up to 50,000 tags, and there are 50,001"):
        Recogniser(map(str, range(50_001)), model="./absent")


def test_a_short_form_gives_way_to_a_tag_of_that_name():
    assert Recogniser([*TAGS, "elephant"]).hear(spoken("elephant")).tag == "elephant"


@pytest.mark.parametrize(
    ("said", "command", "tag"),
    [
        ("next page", "next page", None),
        ("undo", "undo", None),
        ("remove", "remove", None),
        ("remove bicycle", "remove", "bicycle"),
        ("add dining table", "add", "dining_table"),
        ("add, bicycle", "add", "bicycle"),
        ("skip", "skip", None),
        ("tag skip", None, "skip"),
    ],
)
def test_commands_win_over_a_tag_of_the_same_name_unless_tag_is_said_first(said, command, tag):
    heard = Recogniser([*TAGS, "skip", "next_page"], commands=True).hear(spoken(said))
    assert (heard.command, heard.tag) == (command, tag)


def test_without_commands_their_words_are_plain_tags():
    assert Recogniser(["next page", "bicycle"]).hear(spoken("next page")).tag == "next page"


def test_a_multilingual_model_hears_tags_in_another_language():
    recogniser = Recogniser(
        ["Schmetterling", "Kühlschrank", "Fahrrad"], language="de", model="openai/whisper-tiny"
    )
    assert recogniser.hear(spoken("Schmetterling", "de")).tag == "Schmetterling"
    with pytest.raises(RelookError, match='no language "german"'):
        Recogniser(["Fahrrad"], language="german", model="openai/whisper-tiny")


def test_an_english_model_refuses_another_language():
    with pytest.raises(RelookError, match="knows only English"):
        Recogniser(["Fahrrad"], language="de", model="openai/whisper-base.en")


def test_real_speakers_are_heard_and_real_noises_refused(data):
    words = ["bird", "cat", "dog", "house", "tree", "three"]
    recogniser = Recogniser(words + TAGS)
    right = [recogniser.hear(clip).tag == word for word in words for clip in recorded(data, word)[:6]]
    assert len(right) == 36
    assert np.mean(right) >= 0.9
    noises = [recogniser.hear(clip).tag for clip in recorded(data, "noise")[::4]]
    assert noises == [None] * 15
