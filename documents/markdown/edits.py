"""Appends to, prepends to and replaces parts of a text. Every byte outside the edit stays as it was."""

import re

from markdown_it.common.utils import normalizeReference

from base.errors import InvalidArgument, NotFound
from base.paths import fold
from base.text import first_of
from documents.markdown.front_matter import read_front_matter
from documents.markdown.headings import full_name, trails_named
from documents.markdown.structure import LINE_BREAK, Heading, Structure, read_structure

HEADINGS_LISTED = 40

_ROW = re.compile(r"[ \t]*(?:(?P<item>(?:[-*+]|\d+[.)])[ \t](?=[ \t*-]*[^\s*-]))|(?P<table>\|)|(?P<quote>>))")
_LABEL = re.compile(r"\[([^\[\]]{1,999}+)\]")


def append(content: str, addition: str) -> str:
    return _join(content, addition, line_break_of(content))


def prepend(content: str, addition: str) -> str:
    start = read_front_matter(content).end
    head, body = content[:start], content[start:]
    line_break = line_break_of(content)
    if head.lstrip("\ufeff") and not head.endswith("\n"):
        head += line_break
    return head + _join(addition, body, line_break)


def replace_text(content: str, find: str, replacement: str) -> str:
    if find not in content and line_break_of(content) == "\r\n":
        # Agents write \n whatever the note has.
        find, replacement = (LINE_BREAK.sub("\r\n", text) for text in (find, replacement))
    start = content.find(find)
    if start < 0:
        raise InvalidArgument("`find` matches nothing. Read the document and copy the text exactly.")
    if content.find(find, start + 1) >= 0:
        times = max(2, content.count(find))
        raise InvalidArgument(f"`find` matches {times} times. Include more of the text around it.")
    return content[:start] + replacement + content[start + len(find) :]


def read_section(content: str, name: str) -> str:
    structure = read_structure(content)
    heading = find_heading(structure, name)
    return content[heading.start : structure.section_end(heading)]


def replace_section(content: str, name: str, replacement: str) -> str:
    """Replace the text under a heading. The heading stays, and the replacement may start with it too.

    Definitions of links and footnotes stay too, if the rest of the text or the replacement uses them.
    """
    structure = read_structure(content)
    heading = find_heading(structure, name)
    end = structure.section_end(heading)
    line_break = line_break_of(content)
    if replacement == content[heading.start : end]:
        return content

    old_body = content[heading.body_start : end]
    section = replacement.strip("\r\n")
    if not _starts_with(section, heading):
        gap = 2 if old_body.startswith(("\r", "\n")) else 1
        title = content[heading.start : heading.body_start].rstrip("\r\n")
        section = title + line_break * gap + section if section else title
    if definitions := _definitions_in_use(structure, heading, section):
        section = (line_break * 2).join([section, *definitions])
    if end < len(content):
        section += line_break * 2
    elif content.endswith("\n") or replacement.endswith("\n"):
        section += line_break
    return content[: heading.start] + section + content[end:]


def find_heading(structure: Structure, name: str) -> Heading:
    """Find the one heading that a name fits, or say how to name it."""
    matches = trails_named(structure, name)
    if len(matches) > 1:
        names = list(dict.fromkeys(map(full_name, matches[:HEADINGS_LISTED])))
        advice = f"Name one of them, as in {' or '.join(map(repr, names))}, or use" if names[1:] else "Use"
        raise InvalidArgument(
            f"The heading {name[:200]!r} occurs {len(matches)} times. {advice} replace_text."
        )
    if not matches:
        raise NotFound(f"There is no heading {name[:200]!r}. {list_headings(structure.headings)}")
    return matches[0][-1]


def line_break_of(content: str) -> str:
    found = LINE_BREAK.search(content)
    return found[0] if found else "\n"


def list_headings(headings: list[Heading]) -> str:
    listed = first_of([f"{'#' * h.level} {h.text[:100]}" for h in headings], HEADINGS_LISTED)
    return f"The headings are: {listed}." if headings else "The document has no headings."


def _definitions_in_use(structure: Structure, heading: Heading, replacement: str) -> list[str]:
    """List the definitions in a section that are still needed once it is replaced, as blocks of text."""
    content, end = structure.content, structure.section_end(heading)
    inside = [one for one in structure.definitions if heading.start <= one.start < end]
    if not inside:
        return []
    replaced = {normalizeReference(one.label) for one in read_structure(replacement).definitions}
    unused = {label: one for one in inside if (label := normalizeReference(one.label)) not in replaced}
    kept: dict[int, str] = {}
    texts = [content[: heading.start], replacement, content[end:]]
    while texts:
        for label in set(_LABEL.findall(texts.pop())):
            if definition := unused.pop(normalizeReference(label), None):
                kept[definition.start] = content[definition.start : definition.end].rstrip()
                texts.append(kept[definition.start])  # A footnote may use other definitions.
    # Right below a footnote, the definition of a link would be read as more of its text.
    in_order = [kept[start] for start in sorted(kept)]
    groups = (
        [one for one in in_order if one.lstrip().startswith("[^") == is_note] for is_note in (False, True)
    )
    return [line_break_of(content).join(group) for group in groups if group]


def _starts_with(text: str, heading: Heading) -> bool:
    first = next(iter(read_structure(text).headings), None)
    return first is not None and first.start == 0 and fold(first.text) == fold(heading.text)


def _join(above: str, below: str, line_break: str) -> str:
    """Join two texts with a blank line between them, unless that would split a list, a table or a quote."""
    if not above or not below:
        return above + below
    top, bottom = above.rstrip("\r\n"), below.lstrip("\r\n")
    last, first = _ROW.match(top, top.rfind("\n") + 1), _ROW.match(bottom)
    wanted = 1 if last and first and last.lastgroup == first.lastgroup else 2
    present = len(LINE_BREAK.findall(above[len(top) :] + below[: len(below) - len(bottom)]))
    return above + line_break * (wanted - present) + below
