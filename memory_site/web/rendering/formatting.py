"""Writing a text's tokens as HTML."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from markdown_it.token import Token

from base.paths import drop_extension
from documents.markdown.mentions import Wikilink, read_wikilink
from memory_site.web.rendering.bounds import Allowance
from memory_site.web.rendering.code import code_html, math_html
from memory_site.web.rendering.elements import HtmlBuilder
from memory_site.web.rendering.links import Element, Links, anchor_of, is_file_name, label_of, place_at
from memory_site.web.rendering.media import Media

_BARE_ADDRESS = re.compile(
    r"\b(?:https?://|www\.)(?:[^\s<>()]|\([^\s<>()]*\))*(?:[\w/=#&%+-]|\([^\s<>()]*\))"
)
_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
_HOLD_BLOCKS = ("", "blockquote", "dd", "details", "div", "figure", "li", "p", "td")


@dataclass(frozen=True)
class Surroundings:
    """What a text's links lead to, and what it shares with the rest of its page."""

    links: Links = field(default_factory=Links)
    media: Media = field(default_factory=Media)
    allowance: Allowance = field(default_factory=Allowance)
    embed: Callable[[Wikilink], str | None] | None = None  # Gives the HTML of a note, if there is one.
    prefix: str = ""  # Of ids, which keeps those of an embedded note apart from the page's.


class HtmlWriter:
    """Writes tokens as `html`, and collects the `outline` of their headings."""

    def __init__(self, tokens: list[Token], around: Surroundings) -> None:
        self._around, self._links = around, around.links
        self._out = HtmlBuilder(around.allowance, around.prefix)
        self._leaves: dict[str, Callable[[Token], None]] = {
            "code_block": self._code,
            "comment": lambda token: None,
            "embed": self._wiki_embed,
            "fence": self._code,
            "footnote_ref": self._footnote_mark,
            "html_close": lambda token: self._out.end_tag(token.tag),
            "html_open": self._html_open,
            "image": self._image,
            "inline": lambda token: self._add_all(token.children),
            "inline_footnote": lambda token: self._wrap(Element("small", {"class": "aside"}), token),
            "math_block": self._math,
            "math_inline": self._math,
            "own_html": lambda token: self._out.add_html(token.content),
            "softbreak": lambda token: self._out.add_html("\n"),
            "spaced_link": self._spaced_link,
            "tag": lambda token: self._link(self._links.tag(token.content), f"#{token.content}"),
            "text": self._text,
            "wikilink": self._wikilink,
        }
        self._add_all(tokens)
        self.html, self.outline = self._out.finish(), self._out.outline

    def _add_all(self, tokens: list[Token] | None) -> None:
        for token in tokens or ():
            if token.hidden:  # The paragraphs of a tight list.
                continue
            if token.nesting == 1:
                self._enter(token)
            elif token.nesting == -1:
                self._out.end()
            elif write := self._leaves.get(token.type):
                write(token)
            else:
                self._out.add_element(Element(token.tag, _attributes(token)), token.content)

    def _enter(self, token: Token, written_as: str = "") -> None:
        tag, attributes = token.tag, _attributes(token)
        if name := attributes.pop("name", ""):
            attributes["id"] = anchor_of(name)
        if "href" in attributes:
            tag, linking = self._links.link(attributes.pop("href"))
            attributes |= linking
        elif tag == "a":
            tag = "span"
        elif token.type == "footnote_reference_open":
            tag, attributes = "div", {"class": "footnote", "id": _footnote_anchor(token)}
        elif alignment := attributes.pop("style", ""):  # The content policy allows no inline style.
            attributes["class"] = alignment.removeprefix("text-align:")
        elif tag == "pre":
            attributes["tabindex"] = "0"
        self._out.start(Element(tag, attributes), written_as)
        if token.type == "footnote_reference_open":
            self._out.add_element(Element("sup", {}), token.meta["label"])

    def _html_open(self, token: Token) -> None:
        self._enter(token, written_as=token.tag)
        if token.meta["is_empty"]:
            self._out.end_tag(token.tag)

    def _text(self, token: Token) -> None:
        """A session's turn has no HTML, but for `<br>` in a cell, which has no other way to break a line."""
        lines = _BREAK_TAG.split(token.content) if self._out.innermost in ("td", "th") else [token.content]
        for number, line in enumerate(lines):
            self._out.add_html("<br>" if number else "")
            self._prose(line)

    def _prose(self, text: str) -> None:
        position = 0
        for found in _BARE_ADDRESS.finditer(text):
            self._out.add_text(text[position : found.start()])
            self._link(self._links.link("https://" * found[0].startswith("www.") + found[0]), found[0])
            position = found.end()
        self._out.add_text(text[position:])

    def _link(self, element: Element, text: str) -> None:
        if self._out.is_inside("a"):
            self._out.add_text(text)
        else:
            self._out.add_element(element, text)

    def _wikilink(self, token: Token) -> None:
        place = self._links.reading(token.content)
        self._link(self._links.link_to(place), label_of(place) or f"[[{token.content}]]")

    def _spaced_link(self, token: Token) -> None:
        address = str(token.attrs["href"])
        if self._links.exists(place_at(address).target):
            self._wrap(self._links.link(address), token)
        else:
            self._out.add_text("[")
            self._add_all(token.children)
            self._prose(f"]({address})")

    def _wrap(self, element: Element, token: Token) -> None:
        self._out.start(element)
        self._add_all(token.children)
        self._out.end()

    def _image(self, token: Token) -> None:
        address, sizes = str(token.attrs["src"]), token.meta.get("sizes", {})
        place = place_at(address, token.content)
        if place.target and self._around.embed:
            self._embed(place, sizes, is_file=drop_extension(place.target.text) == place.target.text)
        else:
            is_picture = token.meta.get("is_picture", True)
            self._shown(*self._around.media.elsewhere(address, token.content, sizes, is_picture=is_picture))

    def _wiki_embed(self, token: Token) -> None:
        place = read_wikilink(token.content)[0]  # What follows its bar is a size or a caption.
        if self._around.embed and (place.target or place.heading or place.block):
            self._embed(place, {}, is_file=bool(place.target and is_file_name(place.target.text)))
        else:
            self._wikilink(token)

    def _embed(self, place: Wikilink, sizes: Mapping[str, str], *, is_file: bool) -> None:
        """Show a file or a note in place. Inside a heading, a link or emphasis, a note is only linked to."""
        target, embed = place.target, self._around.embed
        if self._links.file_url(target) or (is_file and not self._links.exists(target)):
            self._shown(*self._around.media.stored(self._links, place, sizes))
        elif embed and self._out.innermost in _HOLD_BLOCKS and (html := embed(place)):
            self._out.add_block(html)
        else:
            self._link(self._links.link_to(place), label_of(place))

    def _shown(self, element: Element, text: str) -> None:
        if element.tag == "a":
            self._link(element, text)
        else:
            self._out.add_element(element, text)

    def _code(self, token: Token) -> None:
        language = "".join(token.info.lower().split()[:1])
        if language == "math":
            self._math(token)
        else:
            self._anchored(token, code_html(token.content, language, self._around.allowance))

    def _math(self, token: Token) -> None:
        is_displayed = token.type != "math_inline"
        self._anchored(token, math_html(token.content, self._around.allowance, is_displayed=is_displayed))

    def _anchored(self, token: Token, html: str) -> None:
        if "id" not in token.attrs:
            self._out.add_html(html)
            return
        self._out.start(Element("div", _attributes(token)))
        self._out.add_html(html)
        self._out.end()

    def _footnote_mark(self, token: Token) -> None:
        address = "#" + quote(self._around.prefix + _footnote_anchor(token))
        self._link(Element("a", {"class": "footnote-mark", "href": address}), token.meta["label"])


def _attributes(token: Token) -> dict[str, str]:
    return {name: str(value) for name, value in token.attrs.items()}


def _footnote_anchor(token: Token) -> str:
    return f"note-{token.meta['label']}"
