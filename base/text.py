"""Helpers for plain text: estimating tokens, shortening a text or a list, and numbering a taken name."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

CHARACTERS_PER_TOKEN = 4


def estimate_tokens(text: str) -> int:
    return math.ceil(len(text) / CHARACTERS_PER_TOKEN)


def shorten(text: str, size: int) -> str:
    """Cut a text to at most `size` characters, between words if possible, and end it with an ellipsis."""
    if len(text) <= size:
        return text
    kept = text[: max(size - 1, 0)]
    if (space := max(kept.rfind(" "), kept.rfind("\n"))) > max(size - 30, size // 2):
        kept = kept[:space]
    return (kept.rstrip() + "…")[: max(size, 0)]


def share_out(room: int, wants: Sequence[int], weights: Sequence[int] | None = None) -> list[int]:
    """Divide room by weight. No one gets more than they want, and what they leave goes to the others."""
    weights = weights or [1] * len(wants)
    shares = [0] * len(wants)
    weight_left = sum(weights)
    for place in sorted(range(len(wants)), key=lambda place: wants[place] / weights[place]):
        shares[place] = min(wants[place], room * weights[place] // weight_left)
        room -= shares[place]
        weight_left -= weights[place]
    return shares


def one_line(text: str, size: int) -> str:
    """Collapse a text's whitespace, and shorten it to at most `size` characters."""
    return shorten(" ".join(text.strip()[: size * 4].split()), size)


def numbered_names(name: str) -> Iterator[str]:
    """Yield `name`, `name (2)`, `name (3)` and so on without end, for finding one that is free."""
    yield name
    yield from (f"{name} ({number})" for number in count(2))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def first_of(names: Sequence[str], most: int = 3, joiner: str = ", ") -> str:
    """List a few names, and say how many more there are."""
    more = len(names) - most
    return joiner.join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def format_cost(cost: float) -> str:
    """Write a cost with two decimals, and a small one with as many as its first three digits need."""
    decimals = 2 - math.floor(math.log10(cost)) if 0 < cost < 1 else 2
    whole, _, fraction = f"{cost:,.{min(decimals, 9)}f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"
