"""Finds the wikilinks, Markdown links and HTML links in a note."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from base.limits import MAX_PATH_CHARACTERS
from base.media import medium_of
from documents.markdown.spans import HTML_COMMENT, blank_out, blank_out_code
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
_ANCHOR = re.compile(r"<a\s[^<>]*+>(?:[^<>]*+</a>)?", re.IGNORECASE)
_ADDRESS = re.compile(
    r"""\s(?:src|href|poster)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++))""", re.IGNORECASE
)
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


class Mention(NamedTuple):
    """A link as it is stored."""

    text: str
    relative: bool
    label: str = ""  # A wikilink's label, if that could be its target in Dendron's order.
    tentative: bool = False  # Whether it is mere text unless its note exists.

    @property
    def targets(self) -> list[LinkTarget]:
        """List what the link may point to, the likelier first."""
        label_first = _target(self.label, relative=False)
        return [LinkTarget(self.text, self.relative), *([label_first] if label_first else [])]


def find_mentions(structure: Structure) -> dict[Mention, str]:
    """Map each link in a note to the sentence in which it first stands."""
    mentions: dict[Mention, str] = {}
    markdown = (*structure.prose, *property_lines(structure.front_matter.values))
    for find, texts in ((_links_in, markdown), (_anchors_in, (*structure.prose, *structure.html))):
        for text in texts:
            for mention, link in find(text):
                if mention not in mentions:
                    mentions[mention] = _sentence_around(text, *link.span())
    for definition in structure.definitions:
        if target := address_target(definition.address):
            mentions.setdefault(Mention(*target), "")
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


def addresses_in(html_tag: str) -> list[str]:
    return [html.unescape("".join(groups)).strip() for groups in _ADDRESS.findall(html_tag)]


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


def _links_in(text: str) -> Iterator[tuple[Mention, re.Match[str]]]:
    if "[" not in text:
        return
    text = blank_out_code(text)
    for link in WIKILINK.finditer(text):
        if targets := [reading.target for reading in read_wikilink(link[1]) if reading.target]:
            # What follows an embed's bar is a size or a caption, and so is what follows a file's name.
            has_two = targets[1:] and not text.endswith("!", 0, link.start())
            label = targets[1].text if has_two and medium_of(targets[0].text) == "file" else ""
            yield Mention(*targets[0], label=label), link
    for link in _MARKDOWN_LINK.finditer(text):
        spaced = SPACED_LINK.match(text, link.start())
        if target := address_target(spaced[2] if spaced else link[1] or link[2] or ""):
            yield Mention(*target, tentative=bool(spaced)), spaced or link


def _anchors_in(text: str) -> Iterator[tuple[Mention, re.Match[str]]]:
    if "<" not in text:
        return
    for link in _ANCHOR.finditer(blank_out(HTML_COMMENT, blank_out_code(text))):
        for target in filter(None, map(address_target, addresses_in(link[0]))):
            yield Mention(*target), link


def property_lines(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, part in value.items():
            yield from property_lines(part, name)
    elif isinstance(value, list):
        for part in value:
            yield from property_lines(part, key)
    elif isinstance(value, str):
        yield f"{key}: {value}"


def _sentence_around(text: str, start: int, end: int) -> str:
    before = _SENTENCE_END.split(text[max(0, start - SENTENCE_REACH) : start])[-1]
    after = _SENTENCE_END.split(text[end : end + SENTENCE_REACH])[0]
    return " ".join((before + text[start:end][:MAX_PATH_CHARACTERS] + after).split())
