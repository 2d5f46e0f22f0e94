"""Encodes one text as a delta against another, so that a version takes about as much room as it changed.

A delta is a JSON list. `[start, end]` copies those characters of the base, and a string stands for itself.
"""

from collections.abc import Callable

Delta = list[list[int] | str]

# A shorter line takes less room as text than as two numbers.
_WORTH_COPYING = 16


def make_delta(base: str, target: str) -> Delta:
    """Make the delta that turns `base` into `target`, in linear time whatever the texts hold."""
    shortest = min(len(base), len(target))
    head = _longest(shortest, lambda low, high: base[low:high] == target[low:high])
    tail = _longest(
        shortest - head, lambda low, high: _from_end(base, low, high) == _from_end(target, low, high)
    )
    middle = _match_lines(base, head, len(base) - tail, target[head : len(target) - tail])
    pieces: Delta = [[0, head], *middle, [len(base) - tail, len(base)]]
    return [piece for piece in pieces if piece and (isinstance(piece, str) or piece[0] < piece[1])]


def apply_delta(base: str, delta: Delta) -> str:
    return "".join(piece if isinstance(piece, str) else base[piece[0] : piece[1]] for piece in delta)


def _from_end(text: str, low: int, high: int) -> str:
    return text[len(text) - high : len(text) - low]


def _longest(limit: int, agree: Callable[[int, int], bool]) -> int:
    """Find how far two texts agree by bisection, as comparing slices is far quicker than a character loop."""
    low, high = 0, limit
    while low < high:
        middle = (low + high + 1) // 2
        if agree(low, middle):
            low = middle
        else:
            high = middle - 1
    return low


def _match_lines(base: str, start: int, end: int, target: str) -> Delta:
    positions: dict[str, int] = {}
    for line in base[start:end].splitlines(keepends=True) if target else []:
        positions.setdefault(line, start)
        start += len(line)

    pieces: Delta = []
    unmatched: list[str] = []
    copying: list[int] | None = None
    for line in target.splitlines(keepends=True):
        if copying and base.startswith(line, copying[1]):
            copying[1] += len(line)
        elif len(line) >= _WORTH_COPYING and line in positions:
            copying = [positions[line], positions[line] + len(line)]
            pieces += ["".join(unmatched), copying]
            unmatched = []
        else:
            copying = None
            unmatched.append(line)
    return [*pieces, "".join(unmatched)]
