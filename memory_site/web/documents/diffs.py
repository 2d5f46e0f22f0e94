"""Comparing two texts for display: the stretches that differ, with the changed words marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from base.diffs import compare, hunks, split_lines

SHOWN_CHARACTERS = 200_000
_COMPARED_WORDS = 20_000
_CONTEXT_CHARACTERS = 600
# Scripts without spaces are compared character by character.
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+ ?|\s+|.")
_HUNK = re.compile(r"@@ -\d+,(\d+) \+(\d+),(\d+) @@")


class Piece(NamedTuple):
    text: str
    changed: bool


class Stretch(NamedTuple):
    kind: str  # same, removed, added, or gap for what is left out between changes
    pieces: list[Piece]


@dataclass
class Diff:
    stretches: list[Stretch] = field(default_factory=list)
    is_cut: bool = False


def word_diff(old: str, new: str) -> Diff:
    old_lines, new_lines = split_lines(old), split_lines(new)
    stretches, words_left = [], _COMPARED_WORDS
    for hunk in hunks(compare(old_lines, new_lines)):
        if start := hunk[0].new.start:
            stretches.append(Stretch("gap", [Piece(f"Line {start + 1:,}", False)]))
        for span in hunk:
            before, after = "".join(old_lines[span.old]), "".join(new_lines[span.new])
            if span.same:
                stretches.append(Stretch("same", [Piece(_shortened(after), False)]))
            elif before and after and words_left > 0 and len(before) + len(after) < SHOWN_CHARACTERS:
                old_words, new_words = _WORD.findall(before), _WORD.findall(after)
                words_left -= len(old_words) + len(new_words)
                stretches += _by_word(old_words, new_words)
            else:
                sides = [("removed", before), ("added", after)]
                stretches += [Stretch(kind, [Piece(text, True)]) for kind, text in sides if text]
    return _cut(stretches)


def marked_words(one: str, other: str) -> list[list[Piece]]:
    """Give both texts whole, with the words marked that differ. Very long texts get no marks."""
    words = _WORD.findall(one), _WORD.findall(other)
    if sum(map(len, words)) > _COMPARED_WORDS:
        return [[Piece(text, False)] for text in (one, other)]
    return [stretch.pieces for stretch in _by_word(*words)]


def read_unified_diff(text: str, *, path: str) -> Diff:
    """Mark the changed words in a diff that a reply gives for the thing at `path`. It may be cut short."""
    stretches, lines = [], (line for line in split_lines(text) if not line.startswith("\\"))
    for line in lines:
        if line == f"+++ {path} fields\n":
            stretches.append(Stretch("gap", [Piece("Fields", False)]))
        elif hunk := _HUNK.match(line):
            old_count, start, new_count = map(int, hunk.groups())
            if start > 1:
                stretches.append(Stretch("gap", [Piece(f"Line {start:,}", False)]))
            stretches += word_diff(*_sides(lines, old_count, new_count)).stretches
    return Diff(stretches, is_cut=text.endswith("…"))


def _sides(lines: Iterator[str], old_count: int, new_count: int) -> tuple[str, str]:
    """Take one hunk's lines. They are counted, because a removed line can look like a header."""
    old: list[str] = []
    new: list[str] = []
    while (len(old) < old_count or len(new) < new_count) and (line := next(lines, "")):
        if line[0] != "+":
            old.append(line[1:])
        if line[0] != "-":
            new.append(line[1:])
    return "".join(old), "".join(new)


def _by_word(old: list[str], new: list[str]) -> list[Stretch]:
    spans = compare(old, new)
    return [
        Stretch("removed", [Piece("".join(old[s.old]), not s.same) for s in spans if old[s.old]]),
        Stretch("added", [Piece("".join(new[s.new]), not s.same) for s in spans if new[s.new]]),
    ]


def _shortened(text: str) -> str:
    if len(text) <= 3 * _CONTEXT_CHARACTERS:
        return text
    return f"{text[:_CONTEXT_CHARACTERS]} … {text[-_CONTEXT_CHARACTERS:]}"


def _cut(stretches: list[Stretch]) -> Diff:
    diff, room = Diff(), SHOWN_CHARACTERS
    for kind, pieces in stretches:
        size = sum(len(piece.text) for piece in pieces)
        if size > room // 2:  # Half, so that a huge removal leaves room for what replaced it.
            diff.is_cut = True
            if room < _CONTEXT_CHARACTERS:
                break
            size = room // 2
            pieces = [Piece("".join(piece.text for piece in pieces)[:size] + "…", kind != "same")]
        diff.stretches.append(Stretch(kind, pieces))
        room -= size
    return diff
