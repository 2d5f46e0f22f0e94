"""Deciding how a picture, a recording or any other file is shown in a note."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from base.media import medium_of
from base.paths import name_of
from documents.markdown.mentions import Wikilink
from memory_site.web.rendering.links import REMOTE, Element, Links, label_of

_SIZE = re.compile(r"(\d{1,4}(?:%|px)?)(?:x(\d{1,4}))?")
_LENGTH = re.compile(r"(\d{1,4}%?)(?:px)?")
_ALIGNMENTS = ("left", "center", "right")
_VIDEO_PAGE = re.compile(
    r"(?:https?:)?//(?:[\w-]+\.)?(?:youtube\.com|youtu\.be|vimeo\.com|twitter\.com|x\.com)/"
)


class Shown(NamedTuple):
    element: Element
    text: str = ""


class Media:
    """Shows the files of one page, and counts the pictures that it has not fetched from other sites."""

    def __init__(self, *, images: bool = False) -> None:
        self._images = images
        self.withheld_images = 0

    def elsewhere(self, address: str, label: str, sizes: Mapping[str, str], *, is_picture: bool) -> Shown:
        """Show what is not in Memory. A picture waits until asked for, as its host sees the reading."""
        alt, looks = _read_label(label, sizes)
        is_remote = bool(REMOTE.match(address))
        is_played = medium_of(address.partition("?")[0]) not in ("image", "file") or _VIDEO_PAGE.match(
            address
        )
        if is_remote and (is_played or not is_picture):
            return _card(Links().link(address), alt or address)
        if address.lower().startswith("data:image/") or (is_remote and self._images):
            return Shown(Element("img", {"src": address, "alt": alt, "loading": "lazy", **looks}))
        self.withheld_images += is_remote
        return Shown(Element("span", {"class": "withheld", "title": address}), alt or "Image")

    def stored(self, links: Links, place: Wikilink, sizes: Mapping[str, str]) -> Shown:
        """Show an attachment, or say that it is missing."""
        assert place.target
        path, (alt, looks) = place.target.text, _read_label(place.label, sizes)
        name, medium = name_of(path), medium_of(path)
        if not (address := links.file_url(place.target)):
            missing = f"Missing {'picture' if medium == 'image' else 'file'}: {name}"
            text = f"{missing} ({alt})" if alt and alt != name else missing
            return Shown(Element("span", {"class": "withheld", "title": path}), text)
        if medium == "image":
            return Shown(Element("img", {"src": address, "alt": alt or name, "loading": "lazy", **looks}))
        if medium in ("audio", "video"):
            player = {"src": address, "controls": "", "preload": "metadata", "aria-label": alt or name}
            return Shown(Element(medium, player | looks))
        return _card(links.link_to(place), label_of(place._replace(label=alt)))


def _card(link: Element, text: str) -> Shown:
    return Shown(Element(link.tag, link.attributes | {"class": "file"}), text)


def _read_label(label: str, sizes: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """Split a label like `Sales|300x200|center` into the text and the attributes for size and alignment."""
    looks = {side: found[1] for side, size in sizes.items() if (found := _LENGTH.fullmatch(size.strip()))}
    words = []
    for part in (part.removesuffix("\\").strip() for part in label.split("|")):
        if size := _SIZE.fullmatch(part):
            looks |= {"width": size[1].removesuffix("px")} | ({"height": size[2]} if size[2] else {})
        elif part in _ALIGNMENTS:
            looks["class"] = part
        else:
            words.append(part)
    return "|".join(words), looks
