"""What every source of vectors offers."""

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
    """A query as a model sees it: a vector for each token, with the token's word; or one for the whole."""

    states: Floats
    words: list[str]

    def vector(self, weigh: Callable[[str], float]) -> Floats:
        """A model averages its tokens. Weighting the rare words finds much more, and costs nothing."""
        return unit(np.array([list(map(weigh, self.words))], np.float32) @ self.states).ravel()


class Embedder(ABC):
    batch_size: int
    batch_seconds: int  # After this long, whoever claimed a batch is taken for dead.

    def __init__(self, identity: str, *, patient: bool) -> None:
        """Try the model out. Models differ widely in how alike they find texts that share nothing."""
        samples = unit(self._embed(_UNRELATED, patient=patient))
        self.size: int = samples.shape[1]
        self.key = hashlib.blake2b(f"{identity} {self.size}".encode(), digest_size=8).hexdigest()
        self.chance = float(np.clip((samples @ samples.T)[np.triu_indices(len(samples), 1)].mean(), 0, 0.85))

    def embed(self, texts: Sequence[str], *, patient: bool) -> Floats:
        """A vector of length 1 for each text. Be `patient` only when no one is waiting."""
        vectors = self._embed(texts, patient=patient)
        if vectors.shape[1] != self.size:
            raise EmbeddingError(f"the model's vectors have {vectors.shape[1]} numbers, and had {self.size}")
        return unit(vectors)

    def read_query(self, text: str) -> EncodedQuery:
        return EncodedQuery(self.embed([text], patient=False), [""])

    def fluency(self, text: str) -> float:
        """From 0 to 1, how well the model can be expected to read this."""
        return 1

    def knows(self, word: str) -> bool:
        """Whether this is surely a word, and so no typo."""
        return False

    @abstractmethod
    def _embed(self, texts: Sequence[str], *, patient: bool) -> Floats: ...


def unit(vectors: Floats) -> Floats:
    if not np.isfinite(vectors).all():
        raise EmbeddingError("the model gave a vector that is not made of numbers")
    lengths: Floats = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.maximum(lengths, np.float32(1e-12))
