"""Deciding where each link, picture and embed of a note leads, and which HTML element it becomes."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from markdown_it.token import Token

from base.media import medium_of
from base.paths import ROOT, drop_extension, folder_of, join
from base.sessions import session_in
from documents.markdown.mentions import LinkTarget, Wikilink, address_target, read_wikilink
from journal.ids import id_in
from memory_site.web.frame.visits import Visit
from memory_site.web.rendering.blocks import block_anchor
from memory_site.web.rendering.parsing import SCHEME, walk
from operations.attachments.reading import resolve as resolve_attachments
from operations.documents.navigation import resolve_links

REMOTE = re.compile(r"https?:|//", re.IGNORECASE)
_DOWNLOAD = re.compile(r"\.(base|canvas|csv|docx?|epub|pptx?|xlsx?|zip)\Z", re.IGNORECASE)


class Element(NamedTuple):
    tag: str
    attributes: dict[str, str]


def anchor_of(heading: str) -> str:
    """Give a heading's anchor as GitHub does, with a prefix so that it cannot be an id of the page itself."""
    return "h-" + re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")


def headings_in(place: Wikilink) -> list[str]:
    """Split `Staging#Host` into the headings that lead to the last one."""
    return re.split(r"#(?=[^\s#])", place.heading) if place.heading else []


def label_of(place: Wikilink) -> str:
    parts = [place.target and place.target.text, *headings_in(place), place.block and f"^{place.block}"]
    return place.label or " › ".join(filter(None, parts))


def place_at(address: str, label: str = "") -> Wikilink:
    """Take the address of a Markdown link apart as if it were a wikilink."""
    fragment = unquote(address.partition("#")[2])
    heading, block = ("", fragment[1:]) if fragment.startswith("^") else (fragment, "")
    return Wikilink(address_target(address), heading, block, label)


def is_file_name(name: str) -> bool:
    return medium_of(name) != "file" or bool(_DOWNLOAD.search(name))


class Links:
    """The links of a text that is no note. Its local addresses name files that Memory does not have."""

    def reading(self, inside_brackets: str) -> Wikilink:
        """Take a wikilink apart. Where either side of its `|` could be the target, one that exists wins."""
        usual, *others = read_wikilink(inside_brackets)
        if self.exists(usual.target) or (usual.target and is_file_name(usual.target.text)):
            return usual
        return next((other for other in others if self.exists(other.target)), usual)

    def link(self, address: str) -> Element:
        if REMOTE.match(address) or address.lower().startswith("mailto:"):
            return Element("a", {"href": address, "rel": "nofollow noopener noreferrer"})
        if SCHEME.match(address):  # It would start another program, with arguments that an agent chose.
            return Element("span", {"class": "missing", "title": address})
        return self.link_to(place_at(address))

    def link_to(self, place: Wikilink) -> Element:
        return Element("span", {"class": "missing", "title": place.target.text} if place.target else {})

    def tag(self, name: str) -> Element:
        return Element("span", {})

    def exists(self, target: LinkTarget | None) -> bool:
        return False

    def file_url(self, target: LinkTarget | None) -> str | None:
        return None


class NoteLinks(Links):
    """The links of a note, whose local addresses lead to documents and attachments.

    All of them are looked up at once, so the number of queries does not grow with the number of links.
    """

    def __init__(self, visit: Visit, tokens: list[Token], *, source: str, is_embedded: bool = False) -> None:
        self._visit, self.source, self._is_embedded = visit, source, is_embedded
        targets = list(set(filter(None, _targets(tokens))))
        notes = visit.look_up(resolve_links, source=source, targets=targets)
        self.notes, self._trashed = dict(notes.destinations), dict(notes.trashed)
        names = [one.text for one in targets if one not in self.notes or is_file_name(one.text)]
        self._files = visit.look_up(resolve_attachments, path=source, references=names).paths if names else {}

    def link_to(self, place: Wikilink) -> Element:
        target, fragment = place.target, _fragment(place)
        if target is None:
            page = self._visit.url("document", self.source) if self._is_embedded else ""
            return Element("a", {"href": page + fragment}) if fragment else Element("span", {})
        if address := self.file_url(target):
            is_pdf_page = re.fullmatch(r"page=\d+", place.heading)
            return Element("a", {"href": f"{address}#{place.heading}" if is_pdf_page else address})
        if path := self.notes.get(target) or (id_in(target.text) and target.text):
            return Element("a", {"href": self._visit.url("document", path) + fragment})
        if session := session_in(target.text):
            return Element("a", {"href": self._visit.session_url(session)})
        return self._link_to_nothing(target)

    def tag(self, name: str) -> Element:
        return Element("a", {"class": "hashtag", "href": self._visit.url("documents", tag=name)})

    def exists(self, target: LinkTarget | None) -> bool:
        return target in self.notes or target in self._trashed or bool(self.file_url(target))

    def file_url(self, target: LinkTarget | None) -> str | None:
        path = target and self._files.get(target.text)
        return self._visit.url("file", path) if path else None

    def _link_to_nothing(self, target: LinkTarget) -> Element:
        can_write = self._visit.access.can_write
        if path := self._trashed.get(target):  # Its page shows it, with a button that restores it.
            title = "Restore this page from the trash" if can_write else "This page is in the trash"
            classes = "missing trashed" + " restorable" * can_write
            return Element("a", {"href": self._visit.url("document", path), "class": classes, "title": title})
        if not can_write or is_file_name(target.text):
            return Element("span", {"class": "missing", "title": "Memory holds nothing by this name"})
        address = self._visit.url("new", path=self._place_for(target))
        return Element("a", {"href": address, "class": "missing", "title": "Create this page"})

    def _place_for(self, target: LinkTarget) -> str:
        beside = not target.text.startswith("/") and (target.relative or "/" not in target.text)
        folder = folder_of(self.source) if beside else ROOT
        return drop_extension(posixpath.normpath(join(folder, target.text.lstrip("/"))))


def _fragment(place: Wikilink) -> str:
    if place.block:
        return "#" + quote(block_anchor(place.block))
    return place.heading and "#" + quote(anchor_of(headings_in(place)[-1]))


def _targets(tokens: list[Token]) -> Iterator[LinkTarget | None]:
    addresses = set()  # One definition may serve many links.
    for token in walk(tokens):
        if token.type in ("wikilink", "embed"):
            yield from (reading.target for reading in read_wikilink(token.content))
        elif address := token.attrs.get("href") or token.attrs.get("src"):
            addresses.add(str(address))
    yield from map(address_target, addresses)
