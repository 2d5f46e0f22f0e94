"""Takes a graph file or a work log out of what people put around it: a code fence, comments or an array."""

import re
from typing import NamedTuple

from operations.transfer.report import ImportReport
from operations.transfer.sources.decoding import BOM
from operations.transfer.sources.files import SourceFile
from operations.transfer.sources.json_text import items_from, parse_json, split_lines

_FENCE = re.compile(r"\s*(?:```|~~~)")
_COMMENT = re.compile(r"\s*(?://|#|/\*.*\*/\s*$)")
_ARRAY = re.compile(r"\s*\[(?=\s*\{)")
_LINES_NAMED = 5


class Unwrapped(NamedTuple):
    text: str  # What was left out is blank, so that the other lines keep their numbers.
    left_out: list[int]


def data_text(file: SourceFile, report: ImportReport) -> str:
    """Read a graph file or a work log, and report a guessed encoding and the lines that were left out."""
    text, left_out = unwrapped(file.decoded(report=report).text.removeprefix(BOM))
    if left_out:
        more = " and more" if len(left_out) > _LINES_NAMED else ""
        numbers = ", ".join(map(str, left_out[:_LINES_NAMED]))
        report.warn(
            f"{file.name or 'The file'}, line {numbers}{more}", "A comment or code fence was left out."
        )
    if _ARRAY.match(text):
        parse_json(text)  # Past a fault, the items could not be told apart.
    return as_json_lines(text)


def unwrapped(text: str) -> Unwrapped:
    lines = split_lines(text)
    filled = [n for n, line in enumerate(lines) if line.strip()]
    wrapping = {n for n in filled if _FENCE.match(lines[n]) or _COMMENT.match(lines[n])}
    first = next((lines[n] for n in filled if n not in wrapping), "")
    if not first.lstrip().startswith(("{", "[")):  # A cell of a CSV file may hold such lines.
        is_fenced = filled and _FENCE.match(lines[filled[0]])
        wrapping = {n for n in (filled[0], filled[-1]) if _FENCE.match(lines[n])} if is_fenced else set()
    kept = ("\r\n" if n in wrapping else line for n, line in enumerate(lines))
    return Unwrapped("".join(kept), [n + 1 for n in sorted(wrapping)])


def as_json_lines(text: str) -> str:
    """Turn an array of objects into one object a line, each on the line where it starts if that is free."""
    if not (opening := _ARRAY.match(text)):
        return text
    lines: list[str] = []
    for number, item in items_from(text, opening.end()):
        lines += [""] * (number - 1 - len(lines))
        lines.append(re.sub(r"[\r\n]", " ", item))
    return "\n".join(lines)
