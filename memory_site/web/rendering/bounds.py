"""The limits on the time and memory that showing one page may take."""

import time
from dataclasses import dataclass, field

PART_CHARACTERS = 100_000
MAX_NESTING = 60
MAX_TOKENS = 100_000  # Short rows under a wide table header make far more cells than there are characters.
_MAX_CPU_SECONDS = 1.5


class TooComplex(Exception):
    pass


def deadline() -> float:
    return time.thread_time() + _MAX_CPU_SECONDS


def is_past(moment: float) -> bool:
    return time.thread_time() > moment


@dataclass
class Allowance:
    """How many more characters of each costly kind a page may have, with all that it embeds."""

    code: int = 30_000  # Some lexers are very slow on odd text.
    math: int = 30_000
    attributes: int = 20 * PART_CHARACTERS  # One long address can be referred to over and over.
    until: float = field(default_factory=deadline)  # For math and embeds.
