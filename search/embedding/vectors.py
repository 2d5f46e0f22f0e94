"""Stores and compares vectors. Each number takes one byte, which ranks as well as a four-byte float."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np

from base.batches import batches
from search.columns import Columns, Flags, Floats, Ints, with_room
from search.engines import VectorEngine, engine
from search.models import Vector

_SCANNED_AT_ONCE = 1024  # As floats, these still fit the processor's cache.
_COSINES = np.dtype([("passage", ">i8"), ("cosine", ">f4")])
_NAMED_AT_MOST = 5000  # For more passages, naming them to the database costs more than it saves.


class VectorModel(NamedTuple):
    """The key under which a model's vectors are stored, and how many numbers each of them has."""

    key: str
    size: int


def pack(vector: Floats) -> bytes:
    """Turn a vector into one signed byte for each number. Its direction is kept, but not its length."""
    return bytes(np.round(vector * (127 / (np.abs(vector).max() or 1))).astype(np.int8).tobytes())


def unpack(data: bytes) -> Floats:
    """Turn a stored vector back into a unit vector."""
    numbers = np.frombuffer(data, np.int8)[None]
    return _centre(numbers, _scales(numbers))


class VectorMatrix:
    """One model's vectors for a space, in memory. Its rows line up with the snapshot's passages."""

    def __init__(self, space_id: int, model: VectorModel, passages: Columns) -> None:
        self.model = model
        self.has: Flags = np.zeros(0, bool)
        self._numbers = np.zeros((0, model.size), np.int8)
        self._scales = np.zeros(0, np.float32)
        self._made = Vector.objects.filter(model=model.key, claimed_until=None).values_list("passage", "data")
        self._fill(passages, batches(self._made.filter(space=space_id).iterator(2000), 2000))

    def add(self, passages: Columns, ids: Collection[int]) -> None:
        self._fill(passages, (list(self._made.filter(passage__in=batch)) for batch in batches(ids)))

    def similarities(self, rows: Ints, vector: Floats) -> Floats:
        """Compute each row's cosine with a unit vector. A row that has no vector yet gets 0."""
        start, end = int(rows[0]), int(rows[-1]) + 1
        in_one_sweep = len(rows) > (end - start) * 2 / 3  # Picking rows out costs half as much again.
        products = []
        for first in range(0, end - start if in_one_sweep else len(rows), _SCANNED_AT_ONCE):
            part = slice(first, first + _SCANNED_AT_ONCE)
            numbers = self._numbers[start:end][part] if in_one_sweep else self._numbers[rows[part]]
            # The `@` operator would wake the BLAS library's threads, which then keep spinning.
            products.append(np.vecdot(numbers.astype(np.float32), vector))
        found = np.concatenate(products)
        cosines: Floats = (found[rows - start] if in_one_sweep else found) * self._scales[rows]
        return cosines

    def centre(self, rows: Ints) -> Floats:
        """Compute the mean direction of these rows, as a unit vector."""
        return _centre(self._numbers[rows], self._scales[rows])

    def _fill(self, passages: Columns, found: Iterable[list[tuple[int, Any]]]) -> None:
        self._numbers, self._scales, self.has = (
            with_room(array, len(passages)) for array in (self._numbers, self._scales, self.has)
        )
        for batch in filter(None, found):
            ids, data = zip(*batch, strict=True)
            rows, known = passages.locate(np.array(ids))
            rows, numbers = rows[known], np.frombuffer(b"".join(data), np.int8).reshape(len(ids), -1)[known]
            self._numbers[rows] = numbers
            self._scales[rows] = _scales(numbers)
            self.has[rows] = True


class StoredVectors:
    """Stands in for `VectorMatrix` when the database compares vectors. It only tracks which rows have one."""

    def __init__(self, space_id: int, model: VectorModel, passages: Columns, database: VectorEngine) -> None:
        self.model = model
        self.has: Flags = np.zeros(0, bool)
        self._space_id, self._database = space_id, database
        self._made = Vector.objects.filter(space=space_id, model=model.key, claimed_until=None)
        self.add(passages, list(self._made.values_list("passage", flat=True)))

    def add(self, passages: Columns, ids: Collection[int]) -> None:
        self._passages = passages.frozen()
        self.has = with_room(self.has, len(passages))
        self.has[passages.rows_of(np.fromiter(ids, np.int64))] = True

    def similarities(self, rows: Ints, vector: Floats) -> Floats:
        few = len(rows) <= min(_NAMED_AT_MOST, len(self._passages) / 2)
        ids = self._passages["id"][rows].tolist() if few else None
        found = np.frombuffer(
            self._database.cosines(self._space_id, self.model.key, vector.tolist(), ids), _COSINES
        )
        places, known = self._passages.locate(found["passage"].astype(np.int64))
        cosines = np.zeros(len(self._passages), np.float32)
        cosines[places[known]] = np.nan_to_num(found["cosine"][known])  # A vector of zeros has no direction.
        return cosines[rows]

    def centre(self, rows: Ints) -> Floats:
        stored = self._made.filter(passage__in=self._passages["id"][rows].tolist())
        numbers = np.frombuffer(b"".join(filter(None, stored.values_list("data", flat=True))), np.int8)
        numbers = numbers.reshape(-1, self.model.size)
        return _centre(numbers, _scales(numbers))


def open_vectors(space_id: int, model: VectorModel, passages: Columns) -> VectorMatrix | StoredVectors:
    if isinstance(database := engine(), VectorEngine):
        return StoredVectors(space_id, model, passages, database)
    return VectorMatrix(space_id, model, passages)


def _scales(numbers: Ints) -> Floats:
    scales: Floats = 1 / np.maximum(np.linalg.norm(numbers.astype(np.float32), axis=1), 1)
    return scales


def _centre(numbers: Ints, scales: Floats) -> Floats:
    total: Floats = (numbers * scales[:, None]).sum(axis=0)
    return total / (np.linalg.norm(total) or np.float32(1))
