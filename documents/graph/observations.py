"""Reads and edits an entity's observations, which are the list items under the heading `Observations`.

An edit touches only those items, so whatever else a person wrote stays byte for byte.
"""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from base.errors import Conflict
from documents.markdown.edits import line_break_of
from documents.markdown.structure import LINE_BREAK, Structure, read_structure

HEADING = "## Observations"

_EMPTY = "<!---->"  # A bare dash is a bullet that a person has not filled in yet.
_MARKER = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])(?: {1,4}(?=\S)|[ \t]|)")
_CHECKBOX = re.compile(r"\[[ xX]\](?:\s|$)")
_REFERENCE = re.compile(r"&#(\d{1,7});")
_CONTROLS = r"\x01-\x08\x0b-\x1f\x7f-\x9f"
# What a reader would take for a character reference, and what an editor would strip or convert.
_FRAGILE = re.compile(rf"&(?=#\d{{1,7}};)|[{_CONTROLS}]|\A\s|\s\Z|[^\S\n](?=\n)")
_FRAGILE_OR_MARKUP = re.compile(rf"{_FRAGILE.pattern}|\A.|\n", re.DOTALL)


class _Item(NamedTuple):
    start: int
    end: int  # After its last line that is not blank.
    marker: str
    observation: str | None


def read_observations(structure: Structure) -> list[str]:
    return [item.observation for item in _items(structure) if item.observation is not None]


def new_content(name: str, observations: Sequence[str]) -> str:
    items = "".join(_write_item(observation) for observation in observations)
    return f"# {' '.join(name.split())}\n\n{HEADING}\n" + (f"\n{items}" if items else "")


def change_observations(content: str, *, add: Sequence[str], remove: Collection[str], path: str) -> str:
    structure = read_structure(content)
    wanted = [text for text in read_observations(structure) if text not in remove] + list(add)
    if add:
        # New items go in below the old ones, whose positions therefore hold.
        content = _with_added(structure, add)
    pieces, position = [], 0
    for item in _items(structure):
        if item.observation in remove:
            pieces.append(content[position : item.start])
            position = item.end
    content = "".join(pieces) + content[position:]
    if read_observations(read_structure(content)) != wanted:
        raise Conflict(
            f"The Markdown around the observations in {path} would swallow this change. Look there for a "
            f"code fence that is never closed, or give the list under `{HEADING}` a blank line on each side.",
            path=path,
        )
    return content


def _section(structure: Structure) -> range | None:
    named = [heading for heading in structure.headings if heading.text.rstrip(":").lower() == "observations"]
    if not named:
        return None
    # At the top level it may just be the entity's name.
    heading = min(named, key=lambda heading: heading.level == 1)
    later = (other.start for other in structure.headings if other.start > heading.start)
    return range(heading.body_start, next(later, len(structure.content)))


def _items(structure: Structure) -> list[_Item]:
    section = _section(structure) or range(0)
    return [_read_item(structure.content, start, end) for start, end in structure.items if start in section]


def _read_item(content: str, start: int, end: int) -> _Item:
    source = content[start:end].rstrip(" \t\r\n")
    if line_break := LINE_BREAK.search(content, start + len(source), end):
        end = line_break.end()
    marker = found[0] if (found := _MARKER.match(source)) else ""
    indent = re.compile(rf"\n(?:\t| {{0,{len(marker)}}})")
    text = indent.sub("\n", LINE_BREAK.sub("\n", source[len(marker) :])).strip()
    if not text or _CHECKBOX.match(text):
        return _Item(start, end, marker, None)
    return _Item(start, end, marker, "" if text == _EMPTY else _REFERENCE.sub(_character, text))


def _character(reference: re.Match[str]) -> str:
    code = int(reference[1])
    storable = 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF
    return chr(code) if storable else reference[0]


def _write_item(observation: str, marker: str = "- ") -> str:
    """Write an observation as a list item, with character references if Markdown would change it."""
    text = _escape(_FRAGILE, observation) or _EMPTY
    item = marker + re.sub(r"\n(?!\n)", "\n" + " " * len(marker), text) + "\n"
    if text[0].isalpha() and "\n" not in text:
        return item
    if read_observations(read_structure(f"{HEADING}\n{item}{marker}next")) == [observation, "next"]:
        return item
    return marker + _escape(_FRAGILE_OR_MARKUP, observation) + "\n"


def _escape(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: f"&#{ord(found[0])};", text)


def _with_added(structure: Structure, observations: Sequence[str]) -> str:
    content, section, items = structure.content, _section(structure), _items(structure)
    marker = items[-1].marker if items and items[-1].marker.endswith(" ") else "- "
    addition = "".join(_write_item(observation, marker) for observation in observations)
    if items:
        position = items[-1].end
    elif section is None:
        position, addition = len(content), "\n" * bool(content) + f"{HEADING}\n\n{addition}"
    else:
        position = section.stop
        addition = "\n" * (not content[:position].endswith(("\n\n", "\n\r\n"))) + addition
        addition += "\n" * (position < len(content))
    if position and not content[:position].endswith(("\n", "\r")):
        addition = "\n" + addition
    return content[:position] + addition.replace("\n", line_break_of(content)) + content[position:]
