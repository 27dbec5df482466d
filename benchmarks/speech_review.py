"""The tagging paper's efficiency score: the gain in right tags for each spoken attempt.

A simulated reviewer works through the demo's digits, among 1,000 tags. For each wrong card it plays a real
recording of the right digit, and then other ones until the card shows that tag.
"""

import numpy as np

from benchmarks.common import print_table
from benchmarks.speech_clips import Clip, Sphinx, in_noise, recordings, thousand_tags
from relook.speech import Recogniser
from relook.study.demo import open_demo

PAGES = 6
MOST_ATTEMPTS = 3


def efficiency(recogniser: Recogniser | Sphinx, clips: list[Clip]) -> list[object]:
    rng, demo, attempts = np.random.default_rng(0), open_demo(), 0
    with demo.project as project:
        project.index()
        review = project.review()
        for _ in range(PAGES):
            page, changes = review.next_page(), {}
            for card in page.cards:
                right = demo.truth[card.item]
                takes = [clip for clip in clips if [clip.word] == right]
                for take in rng.permutation(len(takes))[:MOST_ATTEMPTS]:
                    if changes.get(card.item, card.tags) == right:
                        break
                    attempts += 1
                    if tag := recogniser.hear(takes[take].samples, likely=card.suggestions[:2]).tag:
                        changes[card.item] = [tag]
            review.submit(page, changes)
        gain = demo.errors - sum(tags != demo.truth[item] for item, tags in project.tags().items())
    return [attempts, gain, f"{gain / attempts:.2f}"]


def main() -> None:
    tags, (words, noises) = thousand_tags(), recordings()
    recognisers = {"Relook": Recogniser(tags, commands=True), "pocketsphinx": Sphinx(tags)}
    rooms = {"as recorded": words, "recorded noise at 10 dB": in_noise(words, noises)}
    print_table(
        ["recogniser", "clips", "attempts", "gain in right tags", "efficiency"],
        (
            [name, room, *efficiency(recogniser, clips)]
            for name, recogniser in recognisers.items()
            for room, clips in rooms.items()
        ),
    )


if __name__ == "__main__":
    main()
