"""Stores and compares vectors. Each number takes one byte, which ranks as well as a four-byte float."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from base.batches import batches
from base.prepared import Prepared, Slot
from search.columns import Columns, Flags, Floats, Ints, with_room
from search.embedding.sketches import Sketches
from search.engines import IdSet, VectorEngine, engine
from search.models import Vector

_SCANNED_AT_ONCE = 1024  # As floats, these still fit the processor's cache.
_READ_AT_ONCE = 2000
_NEAREST_IN_THE_INDEX = 400
_COSINES = np.dtype([("passage", ">i8"), ("cosine", ">f4")])
_MADE = Vector.objects.filter(model=Slot("model"), claimed_until=None)
_DATA = Prepared(_MADE.filter(passage__in=Slot("ids")).values_list("passage", "data"))
_EMBEDDED = Prepared(_MADE.filter(space=Slot("space")).values_list("passage"))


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

    def __init__(self, model: VectorModel, passages: Columns) -> None:
        self.model = model
        self.has: Flags = np.zeros(0, bool)
        self._numbers = np.zeros((0, model.size), np.int8)
        self._scales = np.zeros(0, np.float32)
        self._sketches = Sketches(np.zeros((1, model.size), np.float32), 0)
        self._sketched_among = 0
        self.add(passages, map(int, passages["id"][passages["live"]]))

    def add(self, passages: Columns, ids: Iterable[int]) -> None:
        self._numbers, self._scales, self.has = (
            with_room(array, len(passages)) for array in (self._numbers, self._scales, self.has)
        )
        added = [np.zeros(0, int)]
        for batch in batches(ids, _READ_AT_ONCE):
            found, numbers = _read(self.model, batch)
            rows, known = passages.locate(found)
            self._numbers[rows[known]] = numbers[known]
            self._scales[rows[known]] = _scales(numbers[known])
            added.append(rows[known])
        self._sketch(np.concatenate(added))

    def cosines(self, rows: Ints, vector: Floats) -> Floats:
        """Compute each row's cosine with a unit vector. A row that has no vector yet gets 0."""
        products = np.zeros(len(rows), np.float32)
        for first in range(0, len(rows), _SCANNED_AT_ONCE):
            part = slice(first, first + _SCANNED_AT_ONCE)
            # The `@` operator would wake the BLAS library's threads, which then keep spinning.
            products[part] = np.vecdot(self._numbers.take(rows[part], axis=0).astype(np.float32), vector)
        return products * self._scales[rows]

    def estimates(self, among: Flags, vector: Floats) -> Floats:
        """Estimate the cosine of each flagged row with a unit vector. The other rows get 0."""
        estimates = self._sketches.estimates(vector, len(among))
        estimates *= among & self.has[: len(among)]
        return estimates

    def centre(self, rows: Ints) -> Floats:
        """Compute the mean direction of these rows, as a unit vector."""
        return _centre(self._numbers[rows], self._scales[rows])

    def _sketch(self, new: Ints) -> None:
        """Sketch new rows, or all of them around a new mean whenever their number has doubled."""
        sketches, rows = self._sketches.with_room(len(self.has)), new
        if (count := np.count_nonzero(self.has) + len(new)) > 2 * self._sketched_among:
            rows, self._sketched_among = np.concatenate([np.flatnonzero(self.has), new]), int(count)
            sketches = Sketches(self._units(rows[:: len(rows) // _SCANNED_AT_ONCE + 1]), len(self.has))
        for first in range(0, len(rows), _SCANNED_AT_ONCE):
            part = rows[first : first + _SCANNED_AT_ONCE]
            sketches.put(part, self._units(part))
        self._sketches = sketches
        self.has[new] = True

    def _units(self, rows: Ints) -> Floats:
        return self._numbers[rows] * self._scales[rows, None]


class StoredVectors:
    """Stands in for `VectorMatrix` when the database compares vectors. It only tracks which rows have one."""

    def __init__(self, space_id: int, model: VectorModel, passages: Columns, database: VectorEngine) -> None:
        self.model = model
        self.has: Flags = np.zeros(0, bool)
        self._database = database
        self.add(passages, [pk for (pk,) in _EMBEDDED.rows(space=space_id, model=model.key)])

    def add(self, passages: Columns, ids: Iterable[int]) -> None:
        self._passages = passages.frozen()
        self.has = with_room(self.has, len(passages))
        self.has[passages.rows_of(np.fromiter(ids, np.int64))] = True

    def cosines(self, rows: Ints, vector: Floats) -> Floats:
        ids = self._passages["id"][rows].tolist()
        return self._by_row(self._database.cosines(self.model.key, vector.tolist(), ids))[rows]

    def estimates(self, among: Flags, vector: Floats) -> Floats:
        """Give the cosines of the nearest flagged rows that the database's index finds, and 0 to the rest."""
        ids = self._passages["id"][among]
        wanted = np.zeros(ids[-1] - ids[0] + 1, bool)
        wanted[ids - ids[0]] = True
        among_ids = IdSet(int(ids[0]), np.packbits(wanted, bitorder="little").tobytes())
        return self._by_row(
            self._database.nearest(self.model.key, vector.tolist(), among_ids, _NEAREST_IN_THE_INDEX)
        )

    def centre(self, rows: Ints) -> Floats:
        _, numbers = _read(self.model, self._passages["id"][rows].tolist())
        return _centre(numbers, _scales(numbers))

    def _by_row(self, packed: bytes) -> Floats:
        found = np.frombuffer(packed, _COSINES)
        rows, known = self._passages.locate(found["passage"].astype(np.int64))
        cosines = np.zeros(len(self._passages), np.float32)
        cosines[rows[known]] = np.nan_to_num(found["cosine"][known])  # A vector of zeros has no direction.
        return cosines


def open_vectors(space_id: int, model: VectorModel, passages: Columns) -> VectorMatrix | StoredVectors:
    if isinstance(database := engine(), VectorEngine) and database.has_vector_index(model.size):
        return StoredVectors(space_id, model, passages, database)
    return VectorMatrix(model, passages)


def _read(model: VectorModel, ids: list[int]) -> tuple[Ints, Ints]:
    """Read the vectors that these passages have. Return the passages' ids, and a row of numbers for each."""
    found = _DATA.rows(model=model.key, ids=ids)
    numbers = np.frombuffer(b"".join(data for _, data in found), np.int8).reshape(-1, model.size)
    return np.array([pk for pk, _ in found], np.int64), numbers


def _scales(numbers: Ints) -> Floats:
    scales: Floats = 1 / np.maximum(np.linalg.norm(numbers.astype(np.float32), axis=1), 1)
    return scales


def _centre(numbers: Ints, scales: Floats) -> Floats:
    total: Floats = (numbers * scales[:, None]).sum(axis=0)
    return total / (np.linalg.norm(total) or np.float32(1))
