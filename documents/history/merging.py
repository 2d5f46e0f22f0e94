"""The three-way merge, which joins two sets of changes to the same document.

Unlike git's, it joins changes to neighbouring lines, and keeps both of two insertions at one place. Agents
mostly append, so their lines nearly always stand next to someone else's.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from base.diffs import compare, split_lines
from documents.history.reversals import differs

_ABSENT = object()


class Clash(NamedTuple):
    """Lines that the two sides changed in different ways."""

    base: str
    ours: str
    theirs: str


class _Edit(NamedTuple):
    """One side's replacement of the base's lines from `start` up to `end`."""

    start: int
    end: int
    side: int
    lines: list[str]


def merge_text(base: str, ours: str, theirs: str) -> str | None:
    """Return `base` with the changes of both sides, or None if they changed the same lines differently."""
    pieces = merge_pieces(base, ours, theirs)
    texts = [piece for piece in pieces if isinstance(piece, str)]
    return "".join(texts) if len(texts) == len(pieces) else None


def merge_pieces(base: str, ours: str, theirs: str) -> list[str | Clash]:
    """Merge line by line, and return the merged text in pieces, with a clash wherever it cannot be decided.

    Where both sides insert lines at one place, ours come first.
    """
    if base in (ours, theirs) or ours == theirs:
        return [theirs if base == ours else ours]
    line_break = "\r\n" if "\r\n" in (ours or theirs) else "\n"
    lines, *sides = (_whole_lines(text, line_break) for text in (base, ours, theirs))
    edits = [
        _Edit(old.start, old.stop, side, changed[new])
        for side, changed in enumerate(sides)
        for old, new in _differences(_bare(lines), _bare(changed))
    ]
    pieces: list[str | Clash] = []
    position = 0
    for start, end, group in _overlapping(_apart(_bare(lines), sorted(edits))):
        pieces += ["".join(lines[position:start]), _settle(lines, start, end, group)]
        position = end
    pieces = [piece for piece in (*pieces, "".join(lines[position:])) if piece]
    ends = [text.endswith("\n") for text in (base, ours, theirs)]
    if pieces and isinstance(pieces[-1], str) and not (ends[2] if ends[0] == ends[1] else ends[1]):
        pieces[-1] = pieces[-1].removesuffix("\n").removesuffix("\r")
    return pieces


def merge_values(
    base: Mapping[str, Any], ours: Mapping[str, Any], theirs: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """Merge key by key. Return the values, with ours wherever both sides clash, and the clashing keys."""
    merged, clashing = {}, []
    for key in {**ours, **theirs, **base}:
        was, our, their = (side.get(key, _ABSENT) for side in (base, ours, theirs))
        if all(isinstance(value, dict) for value in (was, our, their)):
            value, inner = merge_values(was, our, their)
            clashing += [f"{key}.{name}" for name in inner]
        else:
            value = our if differs(was, our) else their
            clashing += [key] if differs(value, their) and differs(was, their) else []
        if value is not _ABSENT:
            merged[key] = value
    return merged, clashing


def _whole_lines(text: str, line_break: str) -> list[str]:
    """Give the last line a break too, so that appending to a text does not count as changing that line."""
    return split_lines(text if not text or text.endswith("\n") else text + line_break)


def _bare(lines: list[str]) -> list[str]:
    return [line.removesuffix("\n").removesuffix("\r") for line in lines]


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[slice, slice]]:
    """Line up the text first and the blank lines afterwards, since any blank line matches any other."""
    for outer in compare(old, new, is_filler=lambda line: not line):
        for inner in () if outer.same else compare(old[outer.old], new[outer.new]):
            if not inner.same:
                yield _within(outer.old, inner.old), _within(outer.new, inner.new)


def _within(outer: slice, inner: slice) -> slice:
    return slice(outer.start + inner.start, outer.start + inner.stop)


def _apart(lines: list[str], edits: list[_Edit]) -> list[_Edit]:
    """Give each of two removals a blank line of its own, where both have claimed the one between them.

    A paragraph goes with the blank line above it or with the one below, and a diff cannot tell which.
    """
    for place in reversed(range(len(edits) - 1)):
        upper, lower = edits[place : place + 2]
        shared = lines[lower.start : upper.end]
        if upper.lines or lower.lines or shared != [""] or upper.start == lower.start:
            continue
        if upper.start and not lines[upper.start - 1]:
            edits[place] = upper._replace(start=upper.start - 1, end=upper.end - 1)
        elif lines[lower.end : lower.end + 1] == [""]:
            edits[place + 1] = lower._replace(start=lower.start + 1, end=lower.end + 1)
    return sorted(edits)


def _overlapping(edits: list[_Edit]) -> Iterator[tuple[int, int, list[_Edit]]]:
    """Group the edits that share lines of the base, or that insert at the same place."""
    group: list[_Edit] = []
    start = end = 0
    for edit in edits:
        if group and (edit.start < end or start == end == edit.start == edit.end):
            group.append(edit)
            end = max(end, edit.end)
            continue
        if group:
            yield start, end, group
        start, end, group = edit.start, edit.end, [edit]
    if group:
        yield start, end, group


def _settle(lines: list[str], start: int, end: int, group: list[_Edit]) -> str | Clash:
    """Decide what stands in the place of some lines that one side, or both, have edited."""
    if len(group) == 1:
        return "".join(group[0].lines)
    ours, theirs = (_edited(lines, start, end, [e for e in group if e.side == side]) for side in (0, 1))
    if _bare(split_lines(ours)) == _bare(split_lines(theirs)):
        return ours
    # Lines that both sides inserted, as when a change is merged a second time, are kept once.
    shorter, longer = sorted((ours, theirs), key=len)
    if start == end and "\n" + shorter in "\n" + longer and shorter.strip():
        return longer
    # Where lines were only removed or added, no line has two different new texts.
    if all(not edit.lines or edit.start == edit.end for edit in group):
        return "".join(line for edit in group for line in edit.lines)
    return Clash("".join(lines[start:end]), ours, theirs)


def _edited(lines: list[str], start: int, end: int, edits: list[_Edit]) -> str:
    kept: list[str] = []
    for edit in edits:
        kept += lines[start : edit.start] + edit.lines
        start = edit.end
    return "".join(kept + lines[start:end])
