"""Takes one change's lines out of a text, so that the lines of others keep their meaning.

A list item is an observation only under its heading, and a field is one only inside front matter. A merge
knows nothing of that, and removes the heading or the dashes together with the change that brought them.
"""

from base.errors import Conflict
from documents.graph.observations import HEADING, change_observations, read_observations
from documents.history.merging import merge_text
from documents.kinds import DocumentKind, kind_of
from documents.markdown.edits import prepend
from documents.markdown.front_matter import read_front_matter
from documents.markdown.structure import read_structure


def revert_text(before: str, after: str, now: str, *, path: str) -> str | None:
    """Take the change from `before` to `after` out of `now`. None means that others' lines depend on it."""
    text = _merged(before, after, now)
    if text is not None and kind_of(path) == DocumentKind.ENTITY:
        if lost := _observations(now, but_not_in=[after, text]):
            text = _with_observations_kept(before, after, now, lost, path=path)
        if text is not None and _observations(text, but_not_in=[before, now]):
            return None
    return None if text is None or _loses_a_field(after, now, text) else text


def is_bare(content: str) -> bool:
    """Say whether a text has nothing but a title and the heading of the observations."""
    return content.replace(_title_line(content), "", 1).strip() == HEADING


def _merged(before: str, after: str, now: str) -> str | None:
    text = merge_text(after, now, before)
    return text if before or text is None else text.lstrip("\r\n")


def _observations(content: str, *, but_not_in: list[str]) -> list[str]:
    known = {one for other in but_not_in for one in read_observations(read_structure(other))}
    return [one for one in read_observations(read_structure(content)) if one not in known]


def _with_observations_kept(before: str, after: str, now: str, kept: list[str], *, path: str) -> str | None:
    """Merge without these observations, and add them again, to an entity that still has its name."""
    try:
        text = _merged(before, after, change_observations(now, add=[], remove=kept, path=path))
        if text is None:
            return None
        if not _title_line(text) and not before:
            text = prepend(text, _title_line(now))
        return change_observations(text, add=kept, remove=[], path=path)
    except Conflict:
        return None


def _title_line(content: str) -> str:
    titles = (
        content[one.start : one.body_start] for one in read_structure(content).headings if one.level == 1
    )
    return next(titles, "")


def _loses_a_field(after: str, now: str, text: str) -> bool:
    """Say whether the text lacks a field of the front matter that others have added or changed."""
    was, fields, left = (read_front_matter(content).values for content in (after, now, text))
    return any(key not in left and (key, value) not in was.items() for key, value in fields.items())
