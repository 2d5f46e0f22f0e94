"""Placing the nodes of a small graph. The same graph always gets the same places."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_EDGE_LENGTH = 92.0
_ROOM_FOR_AN_EDGE = 3.0  # Around a node with many edges they get longer, so that their labels fit.
_STRETCH = np.array([1.3, 1.0])  # Labels are wider than high.
_GAP = np.array([18.0, 22.0])
_ROUNDS = 150


def lay_out(sizes: Sequence[tuple[float, float]], pairs: Sequence[tuple[int, int]]) -> list[list[float]]:
    """Return the centre of each box. `pairs` are the numbers of the boxes that an edge joins."""
    centres = np.zeros((len(sizes), 2))
    if len(sizes) > 1:
        centres = _separate(_relax(_distances(len(sizes), pairs)) * _STRETCH, np.array(sizes))
    placed: list[list[float]] = centres.round(1).tolist()
    return placed


def _distances(count: int, pairs: Sequence[tuple[int, int]]) -> Floats:
    """Work out how far apart each two nodes should be: the length of the shortest way between them."""
    joined = np.zeros((count, count), bool)
    for one, other in pairs:
        joined[one, other] = joined[other, one] = True
    degrees = joined.sum(axis=1)
    distances = np.where(
        joined, _EDGE_LENGTH + _ROOM_FOR_AN_EDGE * np.maximum.outer(degrees, degrees), np.inf
    )
    np.fill_diagonal(distances, 0)
    for via in range(count):
        distances = np.minimum(distances, distances[:, [via]] + distances[[via], :])
    apart = max(0.7 * distances[np.isfinite(distances)].max(), 2 * _EDGE_LENGTH)
    return np.where(np.isfinite(distances), distances, apart)


def _relax(distances: Floats) -> Floats:
    """Find points at about these distances, by classical scaling and then stress majorisation."""
    count = len(distances)
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    points = vectors[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1]))
    points = points + np.random.default_rng(0).normal(0, 8, points.shape)  # Twins would start on one spot.
    weights = (1 - np.eye(count)) / np.maximum(distances, 1) ** 2
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    for _ in range(_ROUNDS):
        lengths = np.linalg.norm(points[:, None] - points[None, :], axis=2)
        pulls = weights * distances / np.maximum(lengths, 1e-6)
        points = inverse @ (np.diag(pulls.sum(axis=1)) - pulls) @ points
    return np.asarray(points)


def _separate(centres: Floats, sizes: Floats) -> Floats:
    """Push boxes that overlap apart, each pair the shorter way."""
    needed = (sizes[:, None] + sizes[None, :]) / 2 + _GAP
    for _ in range(_ROUNDS):
        offsets = centres[:, None] - centres[None, :]
        overlaps = needed - np.abs(offsets)
        colliding = (overlaps > 0).all(axis=2) & ~np.eye(len(centres), dtype=bool)
        if not colliding.any():
            break
        shorter = overlaps == overlaps.min(axis=2, keepdims=True)
        centres = centres + (np.sign(offsets) * (overlaps / 2 + 0.5) * shorter * colliding[..., None]).sum(
            axis=1
        )
    return centres
