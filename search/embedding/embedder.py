"""The base class of the embedding models, local or remote, which turn text into vectors."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from search.columns import Floats
from search.embedding.errors import EmbeddingError

_UNRELATED = (
    "How long should bread dough rise?",
    "The court adjourned the hearing until spring.",
    "Penguins huddle to keep warm.",
    "Replace the brake pads when they squeal.",
    "She tuned the cello before the concert.",
    "Interest rates rose by half a point.",
)


class EncodedQuery(NamedTuple):
    """A model's output for a query: a vector and a word for each token, or one vector for all of it."""

    states: Floats
    words: list[str]

    def vector(self, weigh: Callable[[str], float]) -> Floats:
        """Average the tokens' vectors by weight. Favouring rare words finds much more, at no cost."""
        return unit(np.array([list(map(weigh, self.words))], np.float32) @ self.states).ravel()


class Embedder(ABC):
    batch_size: int
    batch_seconds: int  # After this long, a claim on a batch lapses and another process may take it.

    def __init__(self, identity: str, *, patient: bool) -> None:
        """Embed unrelated sample texts, to learn the vectors' size and the `chance` similarity.

        Models differ widely in how alike they find texts that share nothing, so scores are measured from
        there.
        """
        samples = unit(self._embed(_UNRELATED, patient=patient))
        self.size: int = samples.shape[1]
        self.key = hashlib.blake2b(f"{identity} {self.size}".encode(), digest_size=8).hexdigest()
        self.chance = float(np.clip((samples @ samples.T)[np.triu_indices(len(samples), 1)].mean(), 0, 0.85))

    def embed(self, texts: Sequence[str], *, patient: bool) -> Floats:
        """Make a unit vector for each text. `patient` allows a long timeout, for when no one waits."""
        vectors = self._embed(texts, patient=patient)
        if vectors.shape[1] != self.size:
            raise EmbeddingError(f"the model's vectors have {vectors.shape[1]} numbers, and had {self.size}")
        return unit(vectors)

    def read_query(self, text: str) -> EncodedQuery:
        return EncodedQuery(self.embed([text], patient=False), [""])

    def fluency(self, text: str) -> float:
        """Estimate, from 0 to 1, how well the model understands the language of this text."""
        return 1

    def knows(self, word: str) -> bool:
        """Say whether the model's vocabulary has this word, in which case it is not a typo."""
        return False

    @abstractmethod
    def _embed(self, texts: Sequence[str], *, patient: bool) -> Floats: ...


def unit(vectors: Floats) -> Floats:
    """Scale each vector to length 1."""
    if not np.isfinite(vectors).all():
        raise EmbeddingError("the model gave a vector that is not made of numbers")
    lengths: Floats = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.maximum(lengths, np.float32(1e-12))
