"""How often a spoken tag is heard right among 1,000, and how often anything else is taken for one."""

import argparse
from collections.abc import Sequence

from benchmarks.common import print_table
from benchmarks.speech_clips import Clip, Sphinx, in_noise, phrases, recordings, thousand_tags
from relook.speech import Recogniser


def shares(recogniser: Recogniser | Sphinx, clips: Sequence[Clip]) -> list[str]:
    heard = [recogniser.hear(clip.samples).tag for clip in clips]
    right, refused = sum(tag == clip.word for tag, clip in zip(heard, clips, strict=True)), heard.count(None)
    return [f"{count / len(clips):.1%}" for count in (right, len(clips) - right - refused, refused)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help='another Whisper model, or "sphinx"')
    parser.add_argument("--split", choices=("tune", "report"), default="report")
    options = parser.parse_args()
    with_words, without_words = (
        Sphinx(tags) if options.model == "sphinx" else Recogniser(tags, model=options.model)
        for tags in (thousand_tags(), thousand_tags(spoken=False))
    )
    words, noises = recordings(options.split)
    conditions = {
        "words": (with_words, words),
        "two-word phrases": (with_words, phrases(options.split)),
        "words, recorded noise at 10 dB": (with_words, in_noise(words, noises)),
        "words, white noise at 10 dB": (with_words, in_noise(words, None)),
        "noises alone": (with_words, noises),
        "words that are no tag": (without_words, words),
    }
    print(f"{len(with_words.tags):,} tags\n")
    print_table(
        ["clips", "count", "right", "wrong", "refused"],
        ([name, len(clips), *shares(recogniser, clips)] for name, (recogniser, clips) in conditions.items()),
    )


if __name__ == "__main__":
    main()
