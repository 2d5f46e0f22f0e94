"""Finds the files that a note refers to, and resolves such a reference among paths as Obsidian does.

A *reference* is a link's target as plain text, without its label, size, `#fragment` and percent-encoding.
Nothing here imports Django, because `memory sync` and an import also use it on the user's machine.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from markdown_it.common.utils import unescapeAll

from base.paths import ROOT, drop_extension, fold, folder_of, join, name_of
from documents.markdown.mentions import (
    WIKILINK,
    address_target,
    addresses_in,
    property_lines,
    wikilink_target,
)
from documents.markdown.spans import blank_out_code
from documents.markdown.structure import read_structure

# It starts at the label's end, so that it finds a picture inside a link too.
_DESTINATION = re.compile(r"(?<!\\)\]\(\s*+(?:<([^<>\n]*+)>|((?:[^()\n]|\([^()\n]*+\))++)\))")
_TITLE = re.compile(r"""\s(?:"[^"]*+"|'[^']*+'|=\d*+x\d*+)\Z""")
_TAG = re.compile(r"<(?:a|img|audio|video|source|embed|iframe)\s[^<>]*+>", re.IGNORECASE)


def file_references(content: str) -> list[str]:
    """List what a note's links and embeds refer to, once each, except for notes that are named with `.md`.

    A file needs no extension, so `[[plan]]` is listed too. It resolves only if there is such a file.
    """
    found = dict.fromkeys(_references(content))
    return [reference for reference in found if reference and drop_extension(reference) == reference]


def wikilink_reference(inside_brackets: str) -> str | None:
    target = wikilink_target(inside_brackets)
    return target.text if target else None


def address_reference(address: str) -> str | None:
    """Read the address of a Markdown link or an HTML attribute. Return None if it leads to another site."""
    target = address_target(address.strip())
    return target.text if target else None


class FileResolver:
    """Resolves references among some paths, which may all start with a slash or not, in any letter case."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for path in paths:
            key = _key(path)
            self._by_name[name_of(key)].setdefault(key, path)

    def resolve(self, reference: str, note: str) -> str | None:
        """Find the path that a reference in the note at the path `note` leads to.

        It looks beside the note, and then from the top. A vault may have been imported under a folder, so
        each folder above the note counts as a top. Last comes the nearest path that ends in the reference.
        """
        ending = _key(reference)
        if not (namesakes := self._by_name.get(name_of(ending))):
            return None
        here = folder_of(_key(note))
        tops = [here[:end] or ROOT for end, character in enumerate(f"{here}/") if character == "/"]
        beside = [] if reference.startswith("/") else [_key(join(here, reference))]
        for key in (*beside, *(join(top, ending[1:]) for top in tops)):
            if key in namesakes:
                return namesakes[key]
        matches = (key for key in namesakes if key.endswith(ending))
        nearest = min(matches, key=lambda key: _distance(key, here), default=None)
        return namesakes[nearest] if nearest else None


def _key(path: str) -> str:
    return posixpath.normpath(ROOT + fold(path).lstrip("/"))


def _distance(key: str, here: str) -> tuple[int, int, str]:
    shared_levels = posixpath.commonpath([here, key]).rstrip("/").count("/")
    return -shared_levels, key.count("/"), key


def _references(content: str) -> Iterator[str | None]:
    structure = read_structure(content)
    for line in property_lines(structure.front_matter.values):
        yield from _in_markdown(line)
    for text in map(blank_out_code, (*structure.html, *structure.prose)):
        yield from _in_markdown(text)
        yield from _in_html(text)
    for definition in structure.definitions:
        yield address_reference(definition.address)


def _in_markdown(text: str) -> Iterator[str | None]:
    for link in WIKILINK.finditer(text):
        yield wikilink_reference(link[1])
    for link in _DESTINATION.finditer(text):
        yield address_reference(unescapeAll(link[1] or _TITLE.sub("", (link[2] or "").strip())))


def _in_html(text: str) -> Iterator[str | None]:
    for tag in _TAG.finditer(text):
        yield from map(address_reference, addresses_in(tag[0]))
