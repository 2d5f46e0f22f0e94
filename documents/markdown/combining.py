"""Combines two notes that say much the same: the first gets every line of the second that it lacks."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from documents.markdown.edits import append, line_break_of
from documents.markdown.front_matter import read_front_matter
from documents.markdown.line_endings import BOM, as_stored, as_typed
from documents.markdown.structure import BLOCK_PARSER, Heading, Structure, read_structure

_FIELD_START = re.compile(r"^(?=[^\s#-])", re.MULTILINE)
_ENDS_A_SENTENCE = re.compile(r"[.!?。！？]\W*$")
_ALWAYS_LISTS = ("tags", "supersedes")


def combine(kept: str, other: str, *, aliases: Sequence[str]) -> str:
    """Add what `other` says to `kept`, under the same headings, and give the result these aliases."""
    ours, theirs = (read_structure(as_typed(text)) for text in (kept, other))
    fields, differing = _combined_fields(ours, theirs, aliases)
    body = _combined_body(ours.content[ours.front_matter.end :], theirs)
    if differing:
        body = append(
            body, f"The merged note had other values for these fields:\n\n````yaml\n{differing}````\n"
        )
    text = f"---\n{fields}---\n{body}"
    # A text of one line has no line ending to go by.
    return as_stored(text, like=kept) if line_break_of(kept) != "\n" else BOM * kept.startswith(BOM) + text


def additions(kept: str, other: str) -> list[str]:
    """List the sentences, list items and blocks of `other` that `kept` lacks."""
    known = set(map(_words, _all_pieces(as_typed(kept))))
    return [piece for piece in _all_pieces(as_typed(other)) if _words(piece) not in known]


def _all_pieces(content: str) -> Iterator[str]:
    return (piece for _, text in _sections(read_structure(content)) for piece in _pieces(text))


def _combined_body(body: str, theirs: Structure) -> str:
    known = set(map(_words, _all_pieces(body)))
    for heading, text in _sections(theirs):
        added = ""
        for piece in _pieces(text):
            if _words(piece) not in known:
                added = append(added, piece)
        body = _with_section(body, heading, added)
    return body


def _with_section(body: str, heading: Heading | None, added: str) -> str:
    """Add text at the end of a heading's own text. A heading that the body lacks goes to the end."""
    headings = read_structure(body).headings
    if heading is None:
        places = [int(bool(headings) and not body[: headings[0].start].strip())]
    else:
        places = [place + 1 for place, one in enumerate(headings) if one.text == heading.text]
        if not places and (added or heading.level > 1):  # A title alone lives on as an alias.
            return append(body, append(f"{'#' * max(heading.level, 2)} {heading.text}\n", added))
    if not added:
        return body
    end = headings[places[0]].start if places[0] < len(headings) else len(body)
    above = append(body[:end].rstrip("\n"), added)
    return f"{above}\n{body[end:]}" if body[end:] else above


def _sections(structure: Structure) -> Iterator[tuple[Heading | None, str]]:
    for heading, following in pairwise([None, *structure.headings, None]):
        start = heading.body_start if heading else structure.front_matter.end
        yield heading, structure.content[start : following.start if following else None]


def _pieces(text: str) -> Iterator[str]:
    """Cut text into list items, lines that end a sentence, and other blocks. Code and tables stay whole."""
    lines = text.split("\n")
    cuts = {0, len(lines)}
    for token in BLOCK_PARSER.parse(text):
        if token.map and token.level == (token.type == "list_item_open"):
            cuts.update(token.map)
            if token.type == "paragraph_open" and "|" not in lines[token.map[0]]:
                cuts.update(n + 1 for n in range(*token.map) if _ENDS_A_SENTENCE.search(lines[n][-20:]))
    for start, end in pairwise(sorted(cuts)):
        if (piece := "\n".join(lines[start:end])).strip():
            yield piece.strip("\n") + "\n"


def _words(piece: str) -> str:
    return " ".join(piece.split())


def _combined_fields(ours: Structure, theirs: Structure, aliases: Sequence[str]) -> tuple[str, str]:
    """Return the lines of the new front matter, and the other note's lines that contradict it."""
    fields, differing = _fields(ours), ""
    values, their_values = ours.front_matter.values, theirs.front_matter.values
    for key, lines in _fields(theirs).items():
        own, value = values.get(key), their_values.get(key)
        if key in ("title", "alias", "aliases") and key in their_values:
            continue
        if key not in their_values:  # A comment, or front matter that is not valid.
            differing += lines * (lines not in fields.values())
        elif own is None:
            fields[key] = lines
        elif value in (own, None):
            continue
        elif key in _ALWAYS_LISTS or isinstance(own, list):
            fields[key] = _list_field(key, [*_as_list(own), *_as_list(value)])
        else:
            differing += lines
    fields["aliases"] = _list_field("aliases", aliases)
    return "".join(fields.values()), differing


def _fields(structure: Structure) -> dict[str, str]:
    """Cut front matter into the lines of each field, by key. What is no field is its own key."""
    lines = structure.content[: structure.front_matter.end].rstrip("\n").split("\n")[1:-1]
    fields: dict[str, str] = {}
    for text in filter(None, _FIELD_START.split("".join(f"{line}\n" for line in lines))):
        key = next(iter(read_front_matter(f"---\n{text}---\n").values), text)
        fields[key] = fields.get(key, "") + text
    return fields


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _list_field(key: str, values: Sequence[Any]) -> str:
    items = dict.fromkeys(json.dumps(value, ensure_ascii=False) for value in values)
    name = key if key.isidentifier() else json.dumps(key, ensure_ascii=False)
    return f"{name}: [{', '.join(items)}]\n"
