"""Keeps the tags and metadata that calls have given from hiding what is later changed in the text."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from base.limits import MAX_TAGS
from base.paths import fold
from documents.attributes import derive_attributes
from documents.history.reversals import Revision, differs
from documents.markdown.front_matter import read_front_matter
from documents.markdown.properties import read_properties
from documents.markdown.tags import TAG


def given_after_edit(before: Revision, content: str) -> dict[str, Any]:
    """Give a revision's given fields as they are once its text has become `content`.

    Tags that the edit adds or removes are added to or removed from the given ones. A key of the metadata that
    the edit changes follows the text again.
    """
    given = dict(before.given)
    if not given.keys() & {"tags", "metadata"} or not differs(_sources(before.content), _sources(content)):
        return given
    old, new = (
        derive_attributes(replace(before, content=text, given={})) for text in (before.content, content)
    )
    if "tags" in given:
        given["tags"] = _with_edited_tags(given["tags"], old.tags, new.tags)
    if "metadata" in given and (edited := differing_keys(old.metadata, new.metadata)):
        hidden = dict.fromkeys(old.metadata)
        given["metadata"] = {k: v for k, v in (given["metadata"] or hidden).items() if k not in edited}
        if not given["metadata"]:
            del given["metadata"]
    return given


def metadata_to_give(wanted: Mapping[str, Any], derived: Mapping[str, Any]) -> dict[str, Any]:
    """Give the fewest keys that, laid over the derived metadata, make it the wanted one."""
    return {key: wanted.get(key) for key in differing_keys(wanted, derived)}


def differing_keys(one: Mapping[str, Any], other: Mapping[str, Any]) -> list[str]:
    both = one.keys() & other.keys()
    return [key for key in {**one, **other} if key not in both or differs({0: one[key]}, {0: other[key]})]


def _sources(content: str) -> dict[str, Any]:
    """Read what tags and metadata may come from, without parsing the text, which most edits can then skip."""
    front = read_front_matter(content)
    return {"fields": read_properties(content, front.end) | front.values, "tags": TAG.findall(content)}


def _with_edited_tags(given: list[str], old: list[str], new: list[str]) -> list[str]:
    was, now = set(map(fold, old)), set(map(fold, new))
    kept = [tag for tag in given if fold(tag) in now or fold(tag) not in was]
    known = was | set(map(fold, kept))
    return [*kept, *(tag for tag in new if fold(tag) not in known)][:MAX_TAGS]
