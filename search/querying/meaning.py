"""How near passages are to a query in meaning."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from search.columns import Floats
from search.embedding.embedder import Reading
from search.querying.keywords import Matches
from search.querying.pool import Pool
from search.querying.query import Query
from search.terms import analyse

_QUERY_CHARACTERS = 1000
_READERS = ThreadPoolExecutor(4, "query")


class Meaning(NamedTuple):
    similarities: Floats  # For each passage: 0 for what is unrelated, 1 for the same text.
    fluency: float
    floor: float  # What the nearest of this many passages may reach by accident.

    @property
    def is_legible(self) -> bool:
        """To a model that cannot read a script, all texts in it look alike."""
        return self.fluency > 0.1

    @property
    def rules_out_everything(self) -> bool:
        """Only a model that is known to read the query well is believed against its words."""
        return self.fluency > 0.8 and float(self.similarities.max()) < 0.6 * self.floor


def start_reading(pool: Pool, query: Query) -> Future[Reading] | None:
    """The model reads the query while the database looks up its words. None without a model."""
    return (
        _READERS.submit(pool.embedder.read_query, query.text[:_QUERY_CHARACTERS]) if pool.embedder else None
    )


def meaning_of(pool: Pool, query: Query, matches: Matches, reading: Future[Reading] | None) -> Meaning | None:
    """Raises `EmbeddingError`."""
    if not (pool.embedder and reading):
        return None

    def weigh(word: str) -> float:
        return max(map(matches.rarity, analyse(word).words or [""]))

    fluency = pool.embedder.fluency(query.text[:_QUERY_CHARACTERS])
    floor = 0.16 + 0.04 * math.log10(pool.size) + 0.3 * (1 - fluency) ** 2
    return Meaning(pool.similarities(reading.result().vector(weigh)), fluency, floor)
