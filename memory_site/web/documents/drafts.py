"""Turning a document into the editor's fields, and those fields into a write of only what was changed."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from django.http import QueryDict

from base.diffs import compare
from base.errors import InvalidArgument
from base.metadata import clean_tags
from documents.attributes import derive_attributes
from documents.history.reversals import Revision, differs
from documents.markdown.structure import LINE_BREAK
from operations.documents.navigation import StoredDocument

BOM = "\ufeff"
MAX_ROWS = 200  # With more, the form would have more fields than Django reads.
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


@dataclass
class Draft:
    path: str = ""
    content: str = ""
    version: int = 0  # The one that editing started from.
    title: str = ""  # Blank, like `type`, while it follows the content.
    type: str = ""
    tags: str = ""
    rows: list[list[str]] = field(default_factory=list)
    opened: dict[str, Any] = field(default_factory=dict)  # The four above, as the form first showed them.

    @property
    def fields(self) -> dict[str, Any]:
        return {"title": self.title, "type": self.type, "tags": self.tags, "metadata": self.rows}

    @property
    def opened_json(self) -> str:
        return json.dumps(self.opened)


def open_draft(document: StoredDocument) -> Draft:
    rows = [[_in_a_field(key), show_value(value)] for key, value in document.metadata.items()]
    draft = Draft(
        path=document.path,
        content=document.content.removeprefix(BOM),
        version=document.version,
        title=_in_a_field(document.given.get("title", "")),
        type=_in_a_field(document.given.get("type", "")),
        tags=", ".join(document.tags),
        rows=rows if len(rows) <= MAX_ROWS else [],
    )
    draft.opened = draft.fields
    return draft


def posted_draft(form: QueryDict) -> Draft:
    try:
        version = int(form.get("overwrite") or form.get("version", "0"))
        opened = json.loads(form.get("opened", "{}"))
        rows = [
            [key.strip(), text.strip()]
            for key, text in zip(form.getlist("key"), form.getlist("value"), strict=True)
        ]
        return Draft(
            path=form.get("path", ""),
            content=form.get("content", ""),
            version=version,
            title=form.get("title", "").strip(),
            type=form.get("type", "").strip(),
            tags=form.get("tags", "").strip(),
            rows=[row for row in rows if any(row)],
            opened=dict(opened),
        )
    except (ValueError, TypeError, RecursionError):
        raise InvalidArgument("The form is malformed. Copy your text, and open the editor again.") from None


def write_arguments(draft: Draft, stored: StoredDocument | None) -> dict[str, Any]:
    content = as_stored(draft.content, like=stored.content if stored else "")
    arguments: dict[str, Any] = {"path": draft.path, "content": content, "expected_version": draft.version}
    untouched = Draft().fields | draft.opened
    changed = [name for name, value in draft.fields.items() if value != untouched[name]]
    values = {
        "title": draft.title,
        "type": draft.type,
        "tags": clean_tags(draft.tags.split(",")) if "tags" in changed else [],
    }
    wanted = {name: _metadata(draft, stored) if name == "metadata" else values[name] for name in changed}
    derived = vars(derive_attributes(Revision(path=draft.path, content=content))) if wanted else {}
    # What the content says anyway goes on following it.
    follows = [name for name, value in wanted.items() if value == "" or not differs(value, derived[name])]
    return arguments | {name: wanted[name] for name in wanted if name not in follows} | {"derive": follows}


def as_stored(typed: str, *, like: str) -> str:
    """Restore line endings, which a browser sends as CRLF. Old lines get theirs, new ones the usual."""
    old = _LINE.findall(like.removeprefix(BOM))
    new = _LINE.findall(LINE_BREAK.sub("\n", typed))
    endings = Counter(LINE_BREAK.findall(like))
    usual = max(endings, key=endings.__getitem__, default="\n")
    lines = []
    for span in compare([LINE_BREAK.sub("\n", line) for line in old], new):
        lines += old[span.old] if span.same else [line.replace("\n", usual) for line in new[span.new]]
    for index in range(1, len(lines)):
        if lines[index] == "\n" and lines[index - 1].endswith("\r"):  # The two would make one ending.
            lines[index] = "\r"
    return BOM * like.startswith(BOM) + "".join(lines)


def show_value(value: Any) -> str:
    """Write a metadata value for a field: as JSON, unless it is text that would be read back unchanged."""
    is_plain = isinstance(value, str) and value.isprintable() and read_value(value.strip()) == value
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def read_value(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        # `1.10` is a version number, and `NaN` is no JSON.
        if isinstance(value, str | list | dict) or json.dumps(value, allow_nan=False) == text:
            return value
    return text


def _metadata(draft: Draft, stored: StoredDocument | None) -> dict[str, Any]:
    metadata = {key: read_value(text) for key, text in draft.rows}
    if "" in metadata:
        raise InvalidArgument("A metadata row has a value but no name.")
    if len(metadata) < len(draft.rows):
        raise InvalidArgument("Two metadata rows have the same name. Keep one of them.")
    unshown = stored.metadata if stored and len(stored.metadata) > MAX_ROWS else {}
    return unshown | metadata


def _in_a_field(text: str) -> str:
    return LINE_BREAK.sub(" ", text).strip()
