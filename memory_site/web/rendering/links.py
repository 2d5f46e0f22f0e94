"""Deciding which HTML element each link and image of a note becomes."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from markdown_it.token import Token

from base.paths import ROOT, drop_extension, folder_of, join
from base.sessions import session_in
from documents.markdown.mentions import LinkTarget, address_target, wikilink_target
from journal.ids import id_in
from memory_site.web.frame.visits import Visit
from operations.documents.navigation import resolve_links

Element = tuple[str, dict[str, str]]  # An element's tag and attributes.

_REMOTE = re.compile(r"https?:|//", re.IGNORECASE)
_ATTACHMENT = re.compile(
    r"\.(png|jpe?g|gif|svg|webp|avif|pdf|mp[34]|mov|webm|zip|base|canvas)\Z", re.IGNORECASE
)


def anchor_of(heading: str) -> str:
    """Give a heading's anchor as GitHub does, with a prefix so that it cannot be an id of the page itself."""
    return "h-" + re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")


def wikilink_label(inside_brackets: str) -> str:
    target, _, label = inside_brackets.partition("|")
    return label.strip() or " › ".join(filter(None, re.split(r"#(?=\S)", target, maxsplit=1)))


class Links:
    """The links of a text that is no note. Its local addresses name files that Memory does not have."""

    def __init__(self, *, images: bool = False) -> None:
        self._images = images
        self.withheld_images = 0

    def wikilink(self, inside_brackets: str) -> Element:
        _, *heading = re.split(r"#(?=\S)", inside_brackets.partition("|")[0], maxsplit=1)
        return self._inside(wikilink_target(inside_brackets), "".join(heading))

    def link(self, address: str) -> Element:
        if _REMOTE.match(address) or address.lower().startswith("mailto:"):
            return "a", {"href": address, "rel": "nofollow noopener noreferrer"}
        return self._inside(address_target(address), unquote(address.partition("#")[2]))

    def image(self, address: str, alt: str) -> Element:
        """Show an image. A remote one waits to be asked for, as its host would learn of the reading."""
        remote = bool(_REMOTE.match(address))
        if address.lower().startswith("data:") or (remote and self._images):
            return "img", {"src": address, "alt": alt, "loading": "lazy"}
        self.withheld_images += remote
        return "span", {"class": "withheld", "title": address}

    def _inside(self, target: LinkTarget | None, heading: str) -> Element:
        return "span", {"class": "missing", "title": target.text} if target else {}


class NoteLinks(Links):
    """The links of a note, whose local addresses lead to documents."""

    def __init__(self, visit: Visit, tokens: list[Token], *, source: str, images: bool) -> None:
        super().__init__(images=images)
        self._visit, self._source = visit, source
        targets = list(set(filter(None, _targets(tokens))))
        self._paths = dict(visit.look_up(resolve_links, source=source, targets=targets).destinations)

    def _inside(self, target: LinkTarget | None, heading: str) -> Element:
        fragment = heading and "#" + quote(anchor_of(heading))
        if target is None:
            return ("a", {"href": fragment}) if fragment else ("span", {})
        if path := self._paths.get(target) or (id_in(target.text) and target.text):
            return "a", {"href": self._visit.url("document", path) + fragment}
        if session := session_in(target.text):
            return "a", {"href": self._visit.session_url(session)}
        if not self._visit.access.can_write or _ATTACHMENT.search(target.text):
            return "span", {"class": "missing", "title": "Memory holds nothing by this name"}
        address = self._visit.url("new", path=self._place_for(target))
        return "a", {"href": address, "class": "missing", "title": "Create this page"}

    def _place_for(self, target: LinkTarget) -> str:
        beside = not target.text.startswith("/") and (target.relative or "/" not in target.text)
        folder = folder_of(self._source) if beside else ROOT
        return drop_extension(posixpath.normpath(join(folder, target.text.lstrip("/"))))


def _targets(tokens: list[Token]) -> Iterator[LinkTarget | None]:
    addresses = set()  # One definition may serve many links.
    for token in (child for block in tokens for child in block.children or ()):
        if token.type == "wikilink":
            yield wikilink_target(token.content)
        elif token.type == "link_open":
            addresses.add(str(token.attrs["href"]))
    yield from map(address_target, addresses)
