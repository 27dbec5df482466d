"""A best-first search for the transcripts that the lexicon allows."""

import heapq
from typing import NamedTuple

import numpy as np

from relook.core.arrays import FloatArray
from relook.speech.lexicon import COMMANDS, VERBS, Lexicon, Node
from relook.speech.transcripts import Transcripts
from relook.speech.whisper import Tokens

_WIDTH = 16
"""Branches followed in one run of the decoder."""
_MOST_ROWS = 64
_FINALISTS = 12
_BEAM = 7.0
"""A branch this far below the best whole transcript, in log-probability, is dropped."""
_STRIDE = 5.0
"""A branch this far below the best open one waits for a later run, by when it may be dropped."""
_FLOOR = -16.0


class Meaning(NamedTuple):
    command: str | None
    tag: str | None


class Transcript(NamedTuple):
    tokens: Tokens
    log_probability: float
    """Up to and with its full stop."""
    nothing_follows: float
    """The log-probability that the stop is the end: "No. That one is fine" is not the tag "no"."""
    meaning: Meaning


class _Branch(NamedTuple):
    log_probability: float
    tokens: Tokens
    parent_row: int
    node: Node
    in_commands: bool
    verb: str | None = None


class _Ended(NamedTuple):
    log_probability: float
    tokens: Tokens
    meanings: list[Meaning]
    row: int
    stop: int


def search(tree: Transcripts, lexicon: Lexicon) -> list[Transcript]:
    """The likely transcripts, in no order. One that can mean several things is listed for each."""
    row, following = tree.open()
    roots = [_Branch(0, (), -1, lexicon.tags, False), _Branch(0, (), -1, lexicon.commands, True)]
    frontier = [child for root in roots for child in _children(root, row, following, _FLOOR)]
    ended: list[_Ended] = []
    cut = _FLOOR
    while frontier and len(tree) < _MOST_ROWS:
        frontier = heapq.nlargest(_MOST_ROWS, frontier, key=lambda branch: branch.log_probability)
        lowest = frontier[0].log_probability - _STRIDE
        batch = [branch for branch in frontier[:_WIDTH] if branch.log_probability > lowest]
        frontier, first_row = frontier[len(batch) :], len(tree)
        rows = tree.extend([branch.tokens[-1] for branch in batch], [branch.parent_row for branch in batch])
        for row, (branch, following) in enumerate(zip(batch, rows, strict=True), first_row):
            if meanings := _meanings(branch):
                stop, chance = tree.ending(following)
                ended.append(_Ended(branch.log_probability + chance, branch.tokens, meanings, row, stop))
                cut = max(cut, ended[-1].log_probability - _BEAM)
            frontier += _children(branch, row, following, cut)
            for verb in (name for name in branch.node.names if branch.in_commands and name in VERBS):
                onward = branch._replace(node=lexicon.after_verb, in_commands=False, verb=verb)
                frontier += _children(onward, row, following, cut)
        frontier = [branch for branch in frontier if branch.log_probability > cut]
    ended = [each for each in ended if each.log_probability > cut]
    found = _closed(tree, heapq.nlargest(_FINALISTS, ended, key=lambda each: each.log_probability))
    # Words that can be read as a command are one. "Tag skip" reaches a tag called "skip".
    commanding = {each.tokens for each in found if each.meaning.command}
    return [each for each in found if each.meaning.command or each.tokens not in commanding]


def _closed(tree: Transcripts, ended: list[_Ended]) -> list[Transcript]:
    if not ended:
        return []
    following = tree.extend([each.stop for each in ended], [each.row for each in ended])
    return [
        Transcript(each.tokens, each.log_probability, tree.nothing(after), meaning)
        for each, after in zip(ended, following, strict=True)
        for meaning in each.meanings
    ]


def _meanings(branch: _Branch) -> list[Meaning]:
    if branch.in_commands:
        return [Meaning(name, None) for name in branch.node.names if name in COMMANDS]
    return [Meaning(branch.verb, tag) for tag in branch.node.names]


def _children(branch: _Branch, row: int, following: FloatArray, cut: float) -> list[_Branch]:
    nodes = branch.node.children
    tokens = np.fromiter(nodes, np.int64)
    scores = branch.log_probability + following[tokens]
    best = np.argsort(-scores)[: min(_MOST_ROWS, int((scores > cut).sum()))]
    return [
        _Branch(score, (*branch.tokens, token), row, nodes[token], branch.in_commands, branch.verb)
        for token, score in zip(tokens[best].tolist(), scores[best].tolist(), strict=True)
    ]
