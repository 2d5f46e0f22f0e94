"""Scores passages by how near they are to a query in meaning, which is the similarity of their vectors."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from search.columns import Floats
from search.embedding.embedder import EncodedQuery
from search.querying.keywords import Matches
from search.querying.query import Query
from search.querying.scope import SearchScope
from search.terms import analyse

_QUERY_CHARACTERS = 1000
_ENCODERS = ThreadPoolExecutor(4, "query")


class Meaning(NamedTuple):
    """How near each passage is to the query, and how far the model's judgement can be trusted."""

    similarities: Floats  # For each passage: 0 for what is unrelated, 1 for the same text.
    fluency: float
    floor: float  # What the nearest of this many passages may reach by accident.

    @property
    def is_legible(self) -> bool:
        """Whether the model can read the query at all. All texts in an unknown script look alike to it."""
        return self.fluency > 0.1

    @property
    def rules_out_everything(self) -> bool:
        """Whether no passage is near. This overrules matching words, so the model must be fluent."""
        return self.fluency > 0.8 and float(self.similarities.max()) < 0.6 * self.floor


def start_encoding(scope: SearchScope, query: Query) -> Future[EncodedQuery] | None:
    """Encode the query in another thread, while the database looks up its words. None without a model."""
    return (
        _ENCODERS.submit(scope.embedder.read_query, query.text[:_QUERY_CHARACTERS])
        if scope.embedder
        else None
    )


def meaning_of(
    scope: SearchScope, query: Query, matches: Matches, encoding: Future[EncodedQuery] | None
) -> Meaning | None:
    """Wait for the encoded query, and compare it with each passage. Raises `EmbeddingError`."""
    if not (scope.embedder and encoding):
        return None

    def weigh(word: str) -> float:
        return max(map(matches.rarity, analyse(word).words or [""]))

    fluency = scope.embedder.fluency(query.text[:_QUERY_CHARACTERS])
    floor = 0.16 + 0.04 * math.log10(scope.size) + 0.3 * (1 - fluency) ** 2
    return Meaning(scope.similarities(encoding.result().vector(weigh)), fluency, floor)
