"""All that can be said, as tries of Whisper's tokens."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from relook.speech import spelling
from relook.speech.whisper import Tokens, Whisper

COMMANDS = ("add", "remove", "skip", "undo", "next page")
VERBS = ("add", "remove", "tag")
"""These may be followed by a tag."""
LONGEST_TAG = 100
"""Characters. A longer tag or alias is not listened for."""


@dataclass(slots=True)
class Node:
    children: dict[int, "Node"] = field(default_factory=dict)
    names: tuple[str, ...] = ()
    """The tags or commands whose spelling ends here."""


@dataclass(frozen=True)
class Lexicon:
    tags: Node
    commands: Node
    after_verb: Node
    """The tags, with or without a pause before them."""


def build_lexicon(
    model: Whisper, tags: Iterable[str], aliases: Mapping[str, Iterable[str]], english: bool, commands: bool
) -> Lexicon:
    def said(text: str) -> str:
        return " ".join(spelling.words_of(text, english)).lower()

    whole = [(tag, text) for tag in tags for text in (tag, *aliases.get(tag, ())) if len(text) <= LONGEST_TAG]
    short = [(tag, form) for tag, text in whole if text == tag for form in spelling.short_forms(tag)]
    # "dog" is short for "animals/dog" only while no tag is called "dog".
    taken = {said(text) for _, text in whole} if short else set()
    short = [(tag, form) for tag, form in short if said(form) not in taken]
    orders = [(name, name) for name in dict.fromkeys(COMMANDS + VERBS)] if commands else []
    spoken = _trie(model, whole + short, english)
    pauses = {token: spoken for (token,) in model.tokens([",", "."])}
    return Lexicon(spoken, _trie(model, orders, english), Node(spoken.children | pauses))


def _trie(model: Whisper, phrases: Iterable[tuple[str, str]], english: bool) -> Node:
    root = Node()
    for name, text in phrases:
        for tokens in _token_spellings(model, text, english):
            node = root
            for token in tokens:
                if token not in node.children:
                    node.children[token] = Node()
                node = node.children[token]
            if name not in node.names:
                node.names += (name,)
    return root


@lru_cache(maxsize=50_000)
def _token_spellings(model: Whisper, text: str, english: bool) -> list[Tokens]:
    def is_common(word: str) -> bool:
        return model.tokenizer.token_to_id(f"Ġ{word}") is not None  # Ġ is how a token spells a space.

    written = spelling.spellings(text, english, is_common)
    # A transcript starts with a space, except in scripts that use none.
    return model.tokens([f" {each}" for each in written] + [each for each in written if not each.isascii()])
