"""What the editor offers after `[[`: documents, and after a `#` the headings or blocks of one."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NotRequired, TypedDict
from urllib.parse import quote

from markdown_it.token import Token

from base.paths import ROOT, fold
from documents.markdown.mentions import WIKILINK, LinkTarget, read_wikilink
from memory_site.web.frame.forms import attempt
from memory_site.web.frame.visits import Visit
from memory_site.web.rendering.bounds import TooComplex
from memory_site.web.rendering.embeds import heading_text
from memory_site.web.rendering.parsing import parse_part
from memory_site.web.rendering.properties import text_start
from operations.documents.navigation import complete_name, locate, resolve_links

COMPLETIONS = 8


class Choice(TypedDict):
    value: str  # What goes between the brackets.
    label: str
    hint: str
    address: NotRequired[str]  # For a Markdown link, where no wikilink can name the document.


def link_choices(visit: Visit, typed: str, *, source: str) -> list[Choice]:
    """Offer what could follow `typed`. A `#` may also be a part of a name, as in `C#`."""
    name, mark, wanted = typed.partition("#")
    places = list(islice(_places(visit, name, wanted, source), COMPLETIONS)) if mark else []
    found = visit.run(complete_name, text=typed, limit=COMPLETIONS).documents if name or not mark else []
    return [*(_document(path, title) for path, title in found), *places][:COMPLETIONS]


def _document(path: str, title: str) -> Choice:
    name = path.removeprefix(ROOT)
    choice = Choice(value=name, label=title, hint=path)
    if not WIKILINK.fullmatch(f"[[{name}]]") or read_wikilink(name)[0].target != LinkTarget(name, False):
        choice["address"] = quote(path)
    return choice


def _places(visit: Visit, name: str, wanted: str, source: str) -> Iterator[Choice]:
    if "|" in name + wanted:  # The label is being typed.
        return
    tokens = _tokens_of(visit, name, source)
    for index, token in enumerate(tokens):
        if wanted.startswith("^") and "block" in token.meta:
            place = f"^{token.meta['block']}"
            label = next((heading_text(one) or one.content for one in tokens[index:] if one.content), "")[:80]
        elif token.type == "heading_open" and not wanted.startswith("^"):
            label = heading_text(tokens[index + 1])
            place = re.sub(r"[\[\]|#^\\]", "", label).strip()  # A heading's anchor has none of these either.
        else:
            continue
        if place and fold(wanted.removeprefix("^")) in fold(f"{place} {label}"):
            yield Choice(value=f"{name}#{place}", label=label, hint=f"{name}#{place}")


def _tokens_of(visit: Visit, name: str, source: str) -> list[Token]:
    path: str | None = source
    if target := read_wikilink(name)[0].target:
        path = dict(visit.look_up(resolve_links, source=source, targets=[target]).destinations).get(target)
    found, _ = attempt(visit.look_up, locate, path=path, must_exist=True) if path else (None, "")
    content = found.document.content if found and found.document else ""
    try:
        return parse_part(content, text_start(content))[0]
    except TooComplex:
        return []
