"""Writing a note's tokens as HTML, with highlighted code, task boxes, alerts and anchors on headings."""

import re
from collections import Counter
from html import escape, unescape
from typing import NamedTuple
from urllib.parse import quote

from markdown_it.token import Token
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from memory_site.web.rendering.links import Element, Links, anchor_of, wikilink_label
from memory_site.web.rendering.parsing import MAX_NESTING, PART_CHARACTERS, TooComplex

# Some lexers are very slow on odd text, so only short code in common languages is highlighted.
_HIGHLIGHTED_CHARACTERS = 30_000
_HIGHLIGHTED_LINE = 400
_LANGUAGES = """bash c c# c++ clojure console cpp cs csharp css dart diff docker dockerfile elixir go golang
graphql haskell hcl html http ini java javascript js json jsx kotlin lua make makefile markdown md nginx
nix perl php powershell proto py python r rb rs ruby rust scala scss sh shell sql swift terraform toml ts tsx
typescript xml yaml zig zsh"""
LEXERS = {name: name for name in _LANGUAGES.split()} | {"yml": "yaml", "jsonc": "json", "patch": "diff"}

_BARE_ADDRESS = re.compile(
    r"\b(?:https?://|www\.)(?:[^\s<>()]|\([^\s<>()]*\))*(?:[\w/=#&%+-]|\([^\s<>()]*\))"
)
_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
_TASK = re.compile(r"\[([ xX])\] ")
_ALERT = re.compile(r"\[!(\w{1,20})\][+-]?\s*")
_TAG = re.compile(r"<[^>]*>")
_OUTLINE_DEPTHS = 3


class Heading(NamedTuple):
    depth: int
    anchor: str
    text: str


class HtmlWriter:
    """Writes the tokens of one page as `html`, and collects its `outline`."""

    def __init__(self, tokens: list[Token], links: Links) -> None:
        self.outline: list[Heading] = []
        self._links = links
        self._parts: list[str] = []
        self._open: list[tuple[str, int]] = []  # Each open element's tag, and where it starts in `_parts`.
        self._headings_above: list[str] = []
        self._anchors: Counter[str] = Counter()
        self._highlighted = self._attribute_characters = 0
        for block, first, inline in zip(tokens, tokens[1:], tokens[2:], strict=False):
            if first.tag == "p" and inline.children and inline.children[0].type == "text":
                _mark_task_or_alert(block, inline.children)
        for token in tokens:
            self._add(token)
        self.html = "".join(self._parts)

    def _add(self, token: Token) -> None:
        if token.hidden:  # The paragraphs of a tight list.
            return
        if token.nesting == 1:
            self._enter(token)
        elif token.nesting == -1:
            self._leave()
            if token.tag == "table":
                self._leave()
        elif token.type == "inline":
            for child in token.children or ():
                self._add(child)
        else:
            self._leaf(token)

    def _enter(self, token: Token) -> None:
        if len(self._open) >= 2 * MAX_NESTING:
            raise TooComplex
        tag, attributes = token.tag, {name: str(value) for name, value in token.attrs.items()}
        if tag == "a":
            tag, linking = self._links.link(attributes.pop("href"))
            attributes |= linking
        elif tag == "table":
            self._start(("div", {"class": "scroller", "tabindex": "0"}))
        elif token.type == "footnote_reference_open":
            tag, attributes = "div", {"class": "footnote", "id": _footnote_anchor(token)}
        elif alignment := attributes.pop("style", ""):  # The content policy allows no inline style.
            attributes["class"] = alignment.removeprefix("text-align:")
        self._start((tag, attributes))
        if token.type == "footnote_reference_open":
            self._element(("sup", {}), token.meta["label"])

    def _leave(self) -> None:
        tag, start = self._open.pop()
        if re.fullmatch(r"h\d", tag):
            text = " ".join(unescape(_TAG.sub("", "".join(self._parts[start:]))).split())
            self._parts[start] = f'<{tag} id="{self._add_heading(tag, text)}">'
        if tag not in ("br", "hr", "img"):
            self._parts.append(f"</{tag}>")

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

    def _leaf(self, token: Token) -> None:
        match token.type:
            case "text" if self._is_inside("td", "th"):
                self._cell_text(token.content)
            case "text":
                self._prose(token.content)
            case "softbreak":
                self._parts.append("\n")
            case "own_html":
                self._parts.append(token.content)
            case "wikilink":
                self._element(self._links.wikilink(token.content), wikilink_label(token.content))
            case "footnote_ref":
                address = "#" + quote(_footnote_anchor(token))
                self._element(("a", {"class": "footnote-mark", "href": address}), token.meta["label"])
            case "image":
                element = self._links.image(str(token.attrs["src"]), token.content)
                self._element(element, "" if element[0] == "img" else token.content or "Image")
            case "fence" | "code_block":
                self._code(token.content, language="".join(token.info.lower().split()[:1]))
            case _:
                self._element((token.tag, {}), token.content)

    def _cell_text(self, text: str) -> None:
        """A cell has no other way to break a line, so `<br>` is the one tag that is honoured."""
        for number, line in enumerate(_BREAK_TAG.split(text)):
            if number:
                self._element(("br", {}))
            self._prose(line)

    def _prose(self, text: str) -> None:
        position = 0
        if not self._is_inside("a", "span"):
            for found in _BARE_ADDRESS.finditer(text):
                self._parts.append(escape(text[position : found.start()]))
                address = "https://" * found[0].startswith("www.") + found[0]
                self._element(self._links.link(address), found[0])
                position = found.end()
        self._parts.append(escape(text[position:]))

    def _code(self, code: str, *, language: str) -> None:
        html = escape(code)
        fits = self._highlighted + len(code) <= _HIGHLIGHTED_CHARACTERS
        if language in LEXERS and fits and max(map(len, code.split("\n"))) <= _HIGHLIGHTED_LINE:
            self._highlighted += len(code)
            html = highlight(code, get_lexer_by_name(LEXERS[language]), HtmlFormatter(nowrap=True))
        self._parts.append(f'<pre tabindex="0"><code>{html}</code></pre>')

    def _element(self, element: Element, text: str = "") -> None:
        self._start(element)
        self._parts.append(escape(text))
        self._leave()

    def _start(self, element: Element) -> None:
        tag, attributes = element
        self._attribute_characters += sum(map(len, attributes.values()))
        if self._attribute_characters > 20 * PART_CHARACTERS:  # One long address, referred to over and over.
            raise TooComplex
        written = "".join(f' {name}="{escape(value)}"' for name, value in sorted(attributes.items()))
        self._open.append((tag, len(self._parts)))
        self._parts.append(f"<{tag}{written}>")

    def _is_inside(self, *tags: str) -> bool:
        return any(tag in tags for tag, _ in self._open)


def _footnote_anchor(token: Token) -> str:
    return f"note-{token.meta['label']}"


def _mark_task_or_alert(block: Token, line: list[Token]) -> None:
    """Turn `[x]` at the start of a list item into a box, and `[!NOTE]` at that of a quote into a label."""
    if block.type == "list_item_open" and (found := _TASK.match(line[0].content)):
        state = 'aria-label="To do"' if found[1] == " " else 'aria-label="Done" checked'
        html = f'<input {state} disabled type="checkbox">'
        block.attrSet("class", "task")
    elif block.type == "blockquote_open" and (found := _ALERT.match(line[0].content)):
        html = f'<strong class="alert-name">{found[1].capitalize()}</strong>'
        is_urgent = found[1].lower() in ("warning", "caution", "danger")
        block.attrSet("class", "alert urgent" if is_urgent else "alert")
    else:
        return
    line[0].content = line[0].content[found.end() :]
    if not line[0].content and line[1:] and line[1].type == "softbreak":
        del line[1]
    line.insert(0, Token("own_html", "", 0, content=html))
