"""Picks a page from the top of the queue, and makes its cards."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from relook.core.cards import Card
from relook.ranking.protocol import Ranked, Ranker
from relook.review.queue import Queue

SUGGESTIONS = 5
NEARLY = 0.9
"""A card this likely, as a share of the one it displaces, may go first to save the reviewer a group."""
PLAINLY = 1.4
"""A card this many times likelier than the page's last is never displaced."""


class Question(NamedTuple):
    item: int
    tag: str
    probability: float
    bundle: int | None = None
    """Near-duplicates share a number."""


def questions(queue: Queue, ranked: Ranked) -> list[Question]:
    bundles = [None] * len(ranked.items) if ranked.bundles is None else ranked.bundles.tolist()
    names = [queue.vocabulary[tag] for tag in ranked.tags]
    return list(map(Question, ranked.items.tolist(), names, ranked.probabilities.tolist(), bundles))


def first_of_each_item(ranked: Sequence[Question]) -> list[Question]:
    firsts: dict[int, Question] = {}
    for question in ranked:
        firsts.setdefault(question.item, question)
    return list(firsts.values())


def choose(ranked: Sequence[Question], size: int, group_of: Callable[[Question], object]) -> list[Question]:
    """The likeliest `size` cards, in as few groups as costs next to nothing. One card an item."""
    ranked = first_of_each_item(ranked)
    if len(ranked) <= size:
        return ranked
    last = ranked[size - 1].probability
    groups: dict[object, list[Question]] = defaultdict(list)
    bundles: dict[int | None, list[Question]] = defaultdict(list)
    for place, question in enumerate(ranked):
        bundles[question.bundle].append(question)
        if place < size or question.probability > NEARLY * last:
            groups[group_of(question)].append(question)
    first, *others = groups.values()
    others.sort(key=lambda group: -sum(question.probability for question in group))
    plain = [question for question in ranked[:size] if question.probability > PLAINLY * last]
    chosen: dict[Question, None] = {}
    for group in (plain, first, *others):
        for question in group:
            chosen.update(dict.fromkeys([question] if question.bundle is None else bundles[question.bundle]))
    page = set(list(chosen)[:size])
    return [question for question in ranked if question in page]


def cards_for(queue: Queue, ranker: Ranker, questions: Sequence[Question]) -> list[Card]:
    collection = queue.ledger.collection
    suggestions = ranker.suggest(np.array([question.item for question in questions], int), SUGGESTIONS)
    cards = []
    for (index, tag, probability, bundle), suggested in zip(questions, suggestions, strict=True):
        state = queue.ledger.state(index)
        names = [queue.vocabulary[other] for other in suggested]
        if tag not in state.tags:
            names = [tag, *(name for name in names if name != tag)][:SUGGESTIONS]
        cards.append(
            Card(
                item=collection.items[index],
                file=collection.files[index],
                box=collection.box(index),
                tag=tag,
                problem="wrong" if tag in state.tags else "missing",
                tags=list(state.tags),
                suggestions=names,
                probability=probability,
                index=index,
                machine_tagged=tag in state.machine,
                second_look=tag in state.second_look,
                bundle=bundle,
            )
        )
    return cards
