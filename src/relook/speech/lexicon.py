"""All that can be said, as tries of Whisper's tokens."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from relook.speech import spelling
from relook.speech.whisper import Whisper

COMMANDS = ("add", "remove", "skip", "undo", "next page")
VERBS = ("add", "remove", "tag")
"""These may be followed by a tag."""


@dataclass(slots=True)
class Node:
    children: dict[int, "Node"] = field(default_factory=dict)
    names: tuple[str, ...] = ()
    """The tags or commands whose spelling ends here."""


@dataclass(frozen=True)
class Lexicon:
    tags: Node
    commands: Node


def build_lexicon(
    model: Whisper, tags: Iterable[str], aliases: Mapping[str, Iterable[str]], english: bool, commands: bool
) -> Lexicon:
    def words(text: str) -> tuple[str, ...]:
        return spelling.words_of(spelling.in_english(text) if english else text)

    tags = list(tags)
    sayable = [tag for tag in tags if len(tag) <= spelling.LONGEST_TAG]
    whole = [(tag, words(tag)) for tag in sayable]
    whole += [(tag, words(alias[: spelling.LONGEST_TAG])) for tag in tags for alias in aliases.get(tag, ())]
    # "dog" is short for "animals/dog" only while no tag is called "dog".
    taken = {" ".join(said).lower() for _, said in whole}
    short = [(tag, words(form)) for tag in sayable for form in spelling.short_forms(tag)]
    short = [(tag, said) for tag, said in short if " ".join(said).lower() not in taken]
    orders = [(name, words(name)) for name in dict.fromkeys(COMMANDS + VERBS)] if commands else []
    return Lexicon(_trie(model, whole + short, english), _trie(model, orders, english))


def _trie(model: Whisper, phrases: Iterable[tuple[str, tuple[str, ...]]], english: bool) -> Node:
    root = Node()
    for name, words in phrases:
        for tokens in _token_spellings(model, words, english) if words else ():
            node = root
            for token in tokens:
                if token not in node.children:
                    node.children[token] = Node()
                node = node.children[token]
            if name not in node.names:
                node.names += (name,)
    return root


@lru_cache(maxsize=50_000)
def _token_spellings(model: Whisper, words: tuple[str, ...], english: bool) -> list[tuple[int, ...]]:
    def is_common(word: str) -> bool:
        return model.tokenizer.token_to_id(f"Ġ{word}") is not None  # Ġ is how a token spells a space.

    written = spelling.spellings(words, english, is_common)
    # A transcript starts with a space, except in scripts that use none.
    return model.tokens([f" {text}" for text in written] + [text for text in written if not text.isascii()])
