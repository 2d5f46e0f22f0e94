"""Finds the wikilinks and Markdown links in a note."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from base.limits import MAX_PATH_CHARACTERS
from documents.markdown.spans import blank_out_code
from documents.markdown.structure import Structure

SENTENCE_REACH = 120

WIKILINK = re.compile(r"(?<!\\)\[\[([^\[\]\n]+)\]\]")
# `[plan](Release Plan.md)`, which Obsidian accepts and CommonMark does not. It is a link only where that note
# exists. Group 1 is the label and group 2 the address. It also matches after the `!` of a picture.
SPACED_LINK = re.compile(
    r"(?<!\\)\[([^\[\]]*+)\]\("
    r"((?:[^\s()\[<\"]|\([^\s()\[]*+\))++ ++(?![\"')]|\([^\n()\[]*+\)\))(?:[^\n()\[\"]|\([^\n()\[]*+\))++)\)"
)
_MARKDOWN_LINK = re.compile(r"(?<![!\\])\[[^\[\]]*\]\(\s*(?:<([^<>\n]*)>|((?:[^\s()\[]|\([^\s()\[]*\))+))")
# A heading follows the first `#`, unless that ends a word, as in `C# notes`.
_HEADING_MARK = re.compile(r"#(?=\S)")
_BLOCK = re.compile(r"#?\^([A-Za-z0-9-]++)\Z")
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s")


class LinkTarget(NamedTuple):
    """Where a link points, without its `#heading` and `|label`."""

    text: str
    relative: bool  # A Markdown link looks beside its note first; a wikilink looks at the top first.


class Wikilink(NamedTuple):
    """The parts of `[[target#heading|label]]` or `[[target#^block|label]]`."""

    target: LinkTarget | None  # None for a place in the same note.
    heading: str
    block: str
    label: str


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


def read_wikilink(inside_brackets: str) -> list[Wikilink]:
    """Take a wikilink apart, in Obsidian's order and, if it has a label, also in Dendron's `label|target`.

    The first reading whose target names a note counts, even one in the trash. If none does, the first counts.
    """
    left, _, right = inside_brackets.partition("|")
    left = left.removesuffix("\\")  # Inside a table the bar is written `\|`.
    usual, label_first = _reading(left, right), _reading(right, left)
    has_two = usual.target and label_first.target and usual.target != label_first.target
    return [usual, label_first] if has_two else [usual]


def wikilink_target(inside_brackets: str) -> LinkTarget | None:
    return read_wikilink(inside_brackets)[0].target


def address_target(address: str) -> LinkTarget | None:
    """Read the address of a Markdown link. Return None if it does not lead to a document.

    The address of a folder, such as `sub/` or `../`, leads to the folder's `index` or `README`.
    """
    if _ELSEWHERE.match(address):
        return None
    path = address.partition("#")[0]
    name, _, query = path.partition("?")
    is_part_of_name = "=" not in query and path.endswith(("?", ".md"))  # As in `Why?.md`.
    path = unquote(path if is_part_of_name else name)
    if names_only_a_folder(path) and len(path) <= MAX_PATH_CHARACTERS:
        return LinkTarget(path, relative=True)
    return _target(path, relative=True)


def names_only_a_folder(text: str) -> bool:
    """Say whether an address is like `./`, `../..` or `/`, which have no name in them."""
    return bool(text) and set(text.split("/")) <= {"", ".", ".."}


def _reading(place: str, label: str) -> Wikilink:
    place = place.strip()
    block = _BLOCK.search(place)
    text, *heading = _HEADING_MARK.split(place[: block.start()] if block else place, maxsplit=1)
    return Wikilink(_target(text, relative=False), "".join(heading), block[1] if block else "", label.strip())


def _target(text: str, *, relative: bool) -> LinkTarget | None:
    text = text.strip()
    if not text.strip("/.") or len(text) > MAX_PATH_CHARACTERS or "\0" in text:
        return None
    return LinkTarget(text, relative or text.startswith(("./", "../")))


def _links_in(text: str) -> Iterator[tuple[LinkTarget | None, re.Match[str]]]:
    if "[" not in text:
        return
    text = blank_out_code(text)
    for link in WIKILINK.finditer(text):
        yield wikilink_target(link[1]), link
    for link in _MARKDOWN_LINK.finditer(text):
        if spaced := SPACED_LINK.match(text, link.start()):
            yield address_target(spaced[2]), spaced
        else:
            yield address_target(link[1] or link[2] or ""), link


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
