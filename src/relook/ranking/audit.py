"""What a random sample of cards proves about the rest. Exact, and free of any model."""

from bisect import bisect_left


def audit_bound(cards: int, sampled: int, found: int, confidence: float = 0.95) -> int:
    """The most errors that can be left among the cards not seen.

    `sampled` of `cards` were drawn at random, and `found` of those were errors. With any more errors
    than the bound, finding so few would have had a chance of at most 1 - confidence.
    """
    from scipy.stats import hypergeom  # Here, since it adds half a second to every command.

    if not 0 <= found <= sampled <= cards:
        raise ValueError(f"need 0 <= found <= sampled <= cards, not {found}, {sampled} and {cards}")

    def ruled_out(left: int) -> bool:
        return hypergeom.cdf(found, cards, found + left, sampled) <= 1 - confidence

    return bisect_left(range(1, cards - sampled + 1), True, key=ruled_out)
