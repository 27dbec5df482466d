"""The rankers, by the names that users choose them with."""

from relook.ranking.default import DefaultRanker
from relook.ranking.picsom import PicsomRanker
from relook.ranking.protocol import Ranker
from relook.ranking.random_order import RandomRanker

RANKERS: dict[str, type[Ranker]] = {
    "default": DefaultRanker,
    "random": RandomRanker,
    "picsom": PicsomRanker,
}
