"""Finds all pairs of documents that say nearly the same, without comparing every one with every other.

Each document gets a MinHash signature, and only those that agree in two bands of it are compared.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, pairwise

import numpy as np

from base.batches import batches
from search.querying.likeness import ALIKE, OPENINGS, are_comparable, features_of, likeness
from spaces.access import Access

_FEWEST_FEATURES = 7  # Four words. Less is a stub.
_BANDS, _ROWS = 64, 3  # Two documents that are just alike enough share two bands 99 times in 100.
_FULLY_COMPARED = 12  # In a larger group, each document is compared with the next one only.
_MOST_KEPT = 100_000

_FACTORS, _OFFSETS = np.random.default_rng(0).integers(2**64, size=(2, _BANDS * _ROWS, 1), dtype=np.uint64)
# What this process has worked out, by the keys of texts, so that the next review reads only what has changed.
_signatures: dict[int, bytes] = {}  # A stub's is empty.
_comparisons: dict[tuple[int, int], tuple[float, int]] = {}


def alike_pairs(access: Access, projects: Mapping[int, str]) -> Iterator[tuple[int, int, float, int]]:
    """Compare the documents whose projects are given by ref.

    Yield the lower and the higher ref of each pair, their likeness, and how many features they share.
    """
    for cache in (_signatures, _comparisons):
        if len(cache) > _MOST_KEPT:
            cache.clear()
    keys = _keys_of(access, projects)
    bands = Counter[tuple[int, int]]()
    for group in _groups(_signatures_of(keys)):
        bands.update(combinations(group, 2) if len(group) <= _FULLY_COMPARED else pairwise(group))
    suspects = [
        (one, other)
        for (one, other), count in bands.items()
        if count > 1 and are_comparable(projects[one], projects[other])
    ]
    known = {(one, other): _comparisons.get((keys[one], keys[other])) for one, other in sorted(suspects)}
    features = dict(_features({ref for pair, result in known.items() if not result for ref in pair}))
    for (one, other), result in known.items():
        if not result:
            ours, theirs = features.get(one, set()), features.get(other, set())
            result = _comparisons[keys[one], keys[other]] = likeness(ours, theirs), len(ours & theirs)
        if result[0] >= ALIKE:
            yield one, other, *result


def _features(refs: Iterable[int]) -> Iterator[tuple[int, set[str]]]:
    for batch in batches(refs):
        texts = defaultdict(list)
        rows = OPENINGS.filter(item__ref__in=batch).order_by("position")
        for ref, text in rows.values_list("item__ref", "text"):
            texts[ref].append(text)
        yield from ((ref, features_of(own)) for ref, own in texts.items())


def _keys_of(access: Access, refs: Mapping[int, str]) -> dict[int, int]:
    """Give each document a number that stands for its text, without reading that text."""
    digests = defaultdict(list)
    rows = access.narrow(OPENINGS.filter(item__space=access.space))
    for ref, position, digest in rows.values_list("item__ref", "position", "digest"):
        if ref in refs:
            digests[ref].append((position, digest))
    return {ref: hash(frozenset(own)) for ref, own in digests.items()}


def _signatures_of(keys: dict[int, int]) -> dict[int, bytes]:
    found = {ref: _signatures.get(key) for ref, key in keys.items()}
    for ref, features in _features([ref for ref, known in found.items() if known is None]):
        found[ref] = _signatures[keys[ref]] = _signature(features)
    return {ref: signature for ref in sorted(found) if (signature := found[ref])}


def _signature(features: set[str]) -> bytes:
    if len(features) < _FEWEST_FEATURES:
        return b""
    hashes = np.fromiter(map(zlib.crc32, map(str.encode, features)), np.uint64)
    lowest = (hashes * _FACTORS + _OFFSETS).min(axis=1)
    return bytes(lowest.reshape(_BANDS, _ROWS).sum(axis=1).tobytes())


def _groups(signatures: dict[int, bytes]) -> Iterator[list[int]]:
    """Yield the refs, in order, of each group of documents that agree in one band."""
    refs = np.array(list(signatures))
    for band in np.frombuffer(b"".join(signatures.values()), np.uint64).reshape(-1, _BANDS).T:
        _, places, counts = np.unique(band, return_inverse=True, return_counts=True)
        groups = defaultdict(list)
        shared = counts[places] > 1
        for place, ref in zip(places[shared].tolist(), refs[shared].tolist(), strict=True):
            groups[place].append(ref)
        yield from groups.values()
