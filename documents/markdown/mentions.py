"""Finds the wikilinks and Markdown links in a note."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from base.limits import MAX_PATH_CHARACTERS
from documents.markdown.structure import Structure

SENTENCE_REACH = 120

WIKILINK = re.compile(r"(?<!\\)\[\[([^\[\]\n]+)\]\]")
_MARKDOWN_LINK = re.compile(r"(?<![!\\])\[[^\[\]]*\]\(\s*(?:<([^<>\n]*)>|((?:[^\s()\[]|\([^\s()\[]*\))+))")
_BACKTICKS = re.compile(r"`+")
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s")


class LinkTarget(NamedTuple):
    """Where a link points, without its `#heading` and `|label`."""

    text: str
    relative: bool  # A Markdown link looks beside its note first; a wikilink looks at the top first.


def find_mentions(structure: Structure) -> dict[LinkTarget, str]:
    """Map the target of each link in a note to the sentence in which it is first linked."""
    mentions: dict[LinkTarget, str] = {}
    for text in (*structure.prose, *_property_lines(structure.front_matter.values)):
        for target, link in _links_in(text):
            if target and target not in mentions:
                mentions[target] = _sentence_around(text, *link.span())
    for address in structure.references:
        if target := address_target(address):
            mentions.setdefault(target, "")
    return mentions


def wikilink_target(inside_brackets: str) -> LinkTarget | None:
    # Inside a table the bar before a label is written `\|`.
    text = inside_brackets.partition("|")[0].removesuffix("\\")
    # A heading follows the first `#`, unless that ends a word, as in `C# notes`.
    return _target(re.split(r"#(?=\S)", text, maxsplit=1)[0], relative=False)


def address_target(address: str) -> LinkTarget | None:
    """Read the address of a Markdown link. Return None if it does not lead to a document."""
    if _ELSEWHERE.match(address):
        return None
    return _target(unquote(address.partition("#")[0]), relative=True)


def _target(text: str, *, relative: bool) -> LinkTarget | None:
    text = text.strip()
    if not text.strip("/.") or len(text) > MAX_PATH_CHARACTERS or "\0" in text:
        return None
    return LinkTarget(text, relative or text.startswith(("./", "../")))


def _links_in(text: str) -> Iterator[tuple[LinkTarget | None, re.Match[str]]]:
    if "[" not in text:
        return
    text = _blank_out_code(text)
    for link in WIKILINK.finditer(text):
        yield wikilink_target(link[1]), link
    for link in _MARKDOWN_LINK.finditer(text):
        yield address_target(link[1] or link[2] or ""), link


def _blank_out_code(text: str) -> str:
    """Replace code spans with spaces. A span runs from some backticks to the next run of as many."""
    runs = [run.span() for run in _BACKTICKS.finditer(text)]
    closers: dict[int, int] = {}
    next_of_length: dict[int, int] = {}
    for start, end in reversed(runs):
        closers[start] = next_of_length.get(end - start, start)
        next_of_length[end - start] = end
    pieces, position = [], 0
    for start, _ in runs:
        if start >= position:
            pieces += [text[position:start], " " * (closers[start] - start)]
            position = closers[start]
    return "".join(pieces) + text[position:]


def _property_lines(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, part in value.items():
            yield from _property_lines(part, name)
    elif isinstance(value, list):
        for part in value:
            yield from _property_lines(part, key)
    elif isinstance(value, str):
        yield f"{key}: {value}"


def _sentence_around(text: str, start: int, end: int) -> str:
    before = _SENTENCE_END.split(text[max(0, start - SENTENCE_REACH) : start])[-1]
    after = _SENTENCE_END.split(text[end : end + SENTENCE_REACH])[0]
    return " ".join((before + text[start:end][:MAX_PATH_CHARACTERS] + after).split())
