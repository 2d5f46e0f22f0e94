"""Makes diffs for people and agents to read. Versions are stored in another form, see `deltas.py`."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

CONTEXT_LINES = 3

# difflib can take quadratic time or worse. A longer stretch is shown as replaced whole.
_LONGEST_COMPARED = 2000


class DiffBlock(NamedTuple):
    """A stretch of the old sequence, and what stands in its place in the new one."""

    same: bool
    old: slice
    new: slice


def compare(
    old: Sequence[Hashable], new: Sequence[Hashable], *, is_filler: Callable[[Hashable], bool] | None = None
) -> list[DiffBlock]:
    """Line up two sequences of lines or words. A filler only matches next to something else that does."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    if max(old_end, new_end) - head > _LONGEST_COMPARED:
        middle = [DiffBlock(False, slice(head, old_end), slice(head, new_end))]
    else:
        opcodes = SequenceMatcher(is_filler, old[head:old_end], new[head:new_end]).get_opcodes()
        middle = [
            DiffBlock(tag == "equal", slice(head + a, head + b), slice(head + c, head + d))
            for tag, a, b, c, d in opcodes
        ]
    first = DiffBlock(True, slice(0, head), slice(0, head))
    last = DiffBlock(True, slice(old_end, len(old)), slice(new_end, len(new)))
    return [span for span in (first, *middle, last) if old[span.old] or new[span.new]]


def hunks(spans: list[DiffBlock]) -> Iterator[list[DiffBlock]]:
    """Group the changed blocks into hunks, each with a few unchanged lines around it."""
    hunk: list[DiffBlock] = []
    for span in spans:
        length = span.old.stop - span.old.start
        kept = min(length, CONTEXT_LINES)
        between = span is not spans[0] and span is not spans[-1]
        if not span.same or (between and length <= 2 * CONTEXT_LINES):
            hunk.append(span)
            continue
        if hunk:
            yield [*hunk, _part(span, 0, kept)]
        hunk = [] if span is spans[-1] else [_part(span, length - kept, length)]
    if hunk:
        yield hunk


def unified_diff(old: str, new: str, *, old_name: str, new_name: str) -> str:
    old_lines, new_lines = split_lines(old), split_lines(new)
    lines = []
    for hunk in hunks(compare(old_lines, new_lines)):
        lines.append(f"@@ -{_range(hunk[0].old, hunk[-1].old)} +{_range(hunk[0].new, hunk[-1].new)} @@\n")
        for span in hunk:
            lines += (_marked(" " if span.same else "-", line) for line in old_lines[span.old])
            lines += () if span.same else (_marked("+", line) for line in new_lines[span.new])
    return f"--- {old_name}\n+++ {new_name}\n{''.join(lines)}" if lines else ""


def split_lines(text: str) -> list[str]:
    """Split a text at line feeds alone, and keep them. `str.splitlines` also splits at other characters."""
    *whole, rest = text.split("\n")
    return [line + "\n" for line in whole] + ([rest] if rest else [])


def _shared_start(old: Sequence[Hashable], new: Sequence[Hashable]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _part(span: DiffBlock, start: int, end: int) -> DiffBlock:
    old, new = span.old.start, span.new.start
    return DiffBlock(True, slice(old + start, old + end), slice(new + start, new + end))


def _range(first: slice, last: slice) -> str:
    length = last.stop - first.start
    return f"{first.start + bool(length)},{length}"


def _marked(mark: str, line: str) -> str:
    return mark + line if line.endswith("\n") else f"{mark}{line}\n\\ No newline at end of file\n"
