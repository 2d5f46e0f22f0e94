"""Appends to, prepends to and replaces parts of a text. Every byte outside the edit stays as it was."""

import re

from base.errors import InvalidArgument, NotFound
from base.paths import fold
from documents.markdown.front_matter import read_front_matter
from documents.markdown.structure import LINE_BREAK, Heading, Structure, read_structure

HEADINGS_LISTED = 40

_ROW = re.compile(r"[ \t]*(?:(?P<item>(?:[-*+]|\d+[.)])[ \t](?=[ \t*-]*[^\s*-]))|(?P<table>\|)|(?P<quote>>))")
_MARKED_HEADING = re.compile(r"(#{1,6})\s+(.*)", re.DOTALL)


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
    """Replace the text under a heading. The heading stays, and the replacement may start with it too."""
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
    if end < len(content):
        section += line_break * 2
    elif content.endswith("\n") or replacement.endswith("\n"):
        section += line_break
    return content[: heading.start] + section + content[end:]


def find_heading(structure: Structure, name: str) -> Heading:
    """Find the one heading with this name. `Risks` matches at any level, `## Risks` at that level alone."""
    name = " ".join(name.split())
    marked = _MARKED_HEADING.fullmatch(name)
    text = marked[2] if marked else name
    candidates = [h for h in structure.headings if not marked or h.level == len(marked[1])]
    matches = [h for h in candidates if h.text == text] or [
        h for h in candidates if fold(h.text) == fold(text)
    ]
    if len(matches) > 1:
        raise InvalidArgument(
            f"The heading {name!r} occurs {len(matches)} times. "
            "Give its level too, as in `## Risks`, or use replace_text."
        )
    if not matches:
        raise NotFound(f"There is no heading {name[:200]!r}. {list_headings(structure.headings)}")
    return matches[0]


def line_break_of(content: str) -> str:
    found = LINE_BREAK.search(content)
    return found[0] if found else "\n"


def list_headings(headings: list[Heading]) -> str:
    listed = ", ".join(f"{'#' * h.level} {h.text[:100]}" for h in headings[:HEADINGS_LISTED])
    more = f" and {len(headings) - HEADINGS_LISTED:,} more" if len(headings) > HEADINGS_LISTED else ""
    return f"The headings are: {listed}{more}." if headings else "The document has no headings."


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
