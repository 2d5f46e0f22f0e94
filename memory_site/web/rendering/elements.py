"""Building HTML from nested elements. Whatever a note's own tags do, every element gets closed."""

import re
from collections import Counter
from html import escape, unescape
from typing import NamedTuple

from memory_site.web.rendering.bounds import MAX_NESTING, Allowance, TooComplex
from memory_site.web.rendering.html_tags import SELF_ENDING_TAGS, VOID_TAGS
from memory_site.web.rendering.links import Element, anchor_of

_TAG = re.compile(r"<[^>]*>")
_HEADING = re.compile(r"h\d")
_OUTLINE_DEPTHS = 3


class Heading(NamedTuple):
    depth: int
    anchor: str
    text: str


class _Open(NamedTuple):
    element: Element
    start: int  # Its place among the parts.
    written_as: str  # The name of the note's own tag, if that is where it comes from.


class HtmlBuilder:
    """Collects the `html` of a text and the `outline` of its headings. Every id starts with `prefix`."""

    def __init__(self, allowance: Allowance, prefix: str) -> None:
        self.outline: list[Heading] = []
        self._allowance, self._prefix = allowance, prefix
        self._parts: list[str] = []
        self._open: list[_Open] = []
        self._overdue: list[str] = []  # Closing tags that came inside an element of Markdown.
        self._headings_above: list[str] = []
        self._anchors: Counter[str] = Counter()

    def finish(self) -> str:
        self._close_down_to(0)
        return "".join(self._parts)

    @property
    def innermost(self) -> str:
        return self._open[-1].element.tag if self._open else ""

    def is_inside(self, *tags: str) -> bool:
        return any(one.element.tag in tags or one.written_as in tags for one in self._open)

    def add_html(self, html: str) -> None:
        self._parts.append(html)

    def add_text(self, text: str) -> None:
        self._parts.append(escape(text))

    def add_element(self, element: Element, text: str = "") -> None:
        self.start(element)
        self.add_text(text)
        self._close()

    def add_block(self, html: str) -> None:
        """Add what no paragraph may hold. A paragraph that is open ends before it and goes on after it."""
        if self.innermost != "p":
            self.add_html(html)
            return
        written_as = self._open[-1].written_as
        self._close()
        self.add_html(html)
        self.start(Element("p", {}), written_as)

    def start(self, element: Element, written_as: str = "") -> None:
        if written_as in SELF_ENDING_TAGS and self._open and self._open[-1].written_as == written_as:
            self._close()
        self._allowance.attributes -= sum(map(len, element.attributes.values()))
        if self._allowance.attributes < 0 or len(self._open) >= 2 * MAX_NESTING:
            raise TooComplex
        self._open.append(_Open(element, len(self._parts), written_as))
        self._parts.append(self._opening_tag(element))
        if written_as in VOID_TAGS:
            self._close()

    def end(self) -> None:
        """Close the innermost element of Markdown, and the note's own tags that are still open inside it."""
        while self._close().written_as:
            pass
        overdue, self._overdue = self._overdue, []
        for name in overdue:
            self.end_tag(name)

    def end_tag(self, name: str) -> None:
        """Follow a closing tag of the note's own. One that closes nothing is ignored."""
        depths = [depth for depth, one in enumerate(self._open) if one.written_as == name]
        if depths and all(one.written_as for one in self._open[depths[-1] :]):
            self._close_down_to(depths[-1])
        elif len(depths) > self._overdue.count(name):
            self._overdue.append(name)

    def _close_down_to(self, depth: int) -> None:
        while len(self._open) > depth:
            self._close()

    def _close(self) -> _Open:
        closed = self._open.pop()
        (tag, attributes), start = closed.element, closed.start
        if tag == "p" and "id" not in attributes and not any(map(str.strip, self._parts[start + 1 :])):
            del self._parts[start:]  # It held only a comment or an embed.
            return closed
        if _HEADING.fullmatch(tag):
            text = " ".join(unescape(_TAG.sub("", "".join(self._parts[start:]))).split())
            heading = Element(tag, attributes | {"id": self._add_heading(tag, text)})
            self._parts[start] = self._opening_tag(heading)
            if "id" in attributes:
                self._parts[start] += self._opening_tag(Element("span", {"id": attributes["id"]})) + "</span>"
        if tag not in VOID_TAGS:
            self._parts.append("</table></div>" if tag == "table" else f"</{tag}>")
        return closed

    def _opening_tag(self, element: Element) -> str:
        tag, attributes = element
        if "id" in attributes:
            attributes = attributes | {"id": self._prefix + attributes["id"]}
        written = "".join(f' {name}="{escape(value)}"' for name, value in sorted(attributes.items()))
        scroller = '<div class="scroller" tabindex="0">' if tag == "table" else ""
        return f"{scroller}<{tag}{written}>"

    def _add_heading(self, tag: str, text: str) -> str:
        """Put a heading into the outline, and return its anchor. Repeats are numbered, as on GitHub."""
        anchor = name = anchor_of(text)
        while anchor in self._anchors:
            self._anchors[name] += 1
            anchor = f"{name}-{self._anchors[name]}"
        self._anchors[anchor] = 0
        above = [other for other in self._headings_above if other < tag]
        if len(above) < _OUTLINE_DEPTHS:
            self.outline.append(Heading(len(above), anchor, text))
        self._headings_above = [*above, tag]
        return anchor
