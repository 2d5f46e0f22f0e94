"""Turning a document into the editor's form, and that form into the arguments of `save_draft`."""

import json
from contextlib import suppress
from typing import Any

from django.http import QueryDict
from pydantic import BaseModel

from base.errors import InvalidArgument
from documents.markdown.line_endings import as_typed
from documents.markdown.structure import LINE_BREAK
from operations.documents.navigation import StoredDocument

MAX_ROWS = 200  # With more, the form would have more fields than Django reads.
ANSWER_PREFIX = "keep-"


class Fields(BaseModel):
    """What a person can type into, apart from the path."""

    content: str = ""
    title: str = ""  # Blank, like `type`, while it follows the content.
    type: str = ""
    tags: str = ""
    rows: list[tuple[str, str]] = []


class Start(BaseModel):
    """The document and version that a draft started from, and what the fields held then.

    The form carries it whole, so a save can merge even if that version has been dropped or redacted since.
    """

    document: str
    version: int
    fields: Fields


class Form(BaseModel):
    """The editor's form. That of a new document has no start."""

    path: str
    fields: Fields
    start: Start | None = None
    answers: dict[str, str] = {}


def open_form(document: StoredDocument) -> Form:
    rows = [(_in_a_field(key), show_value(value)) for key, value in document.metadata.items()]
    fields = Fields(
        content=as_typed(document.content),
        title=_in_a_field(document.given.get("title", "")),
        type=_in_a_field(document.given.get("type", "")),
        tags=", ".join(document.tags),
        rows=rows if len(rows) <= MAX_ROWS else [],
    )
    start = Start(document=document.identity, version=document.version, fields=fields)
    return Form(path=document.path, fields=fields, start=start)


def posted_form(posted: QueryDict, *, path: str = "") -> Form:
    try:
        rows = list(zip(posted.getlist("key"), posted.getlist("value"), strict=True))
        start = Start.model_validate_json(text) if (text := posted.get("start")) else None
    except ValueError:
        raise InvalidArgument("The form is malformed. Copy your text, and open the editor again.") from None
    texts = {name: posted.get(name, "") for name in ("content", "title", "type", "tags")}
    chosen = (name for name in posted if name.startswith(ANSWER_PREFIX))
    return Form(
        path=posted.get("path", path),
        fields=Fields(**texts, rows=rows),
        start=start,
        answers={name.removeprefix(ANSWER_PREFIX): posted.get(name, "") for name in chosen},
    )


def save_arguments(form: Form) -> dict[str, Any]:
    start = form.start
    if (folder := form.path.strip()).endswith("/"):
        raise InvalidArgument(f"The path needs a name at its end, as in {folder}plan.")
    if not start or form.fields.rows != start.fields.rows:
        _check_rows(_filled(form.fields.rows))
    return {
        "path": form.path,
        "draft": _values(form.fields),
        "start": start
        and {"document": start.document, "version": start.version, "values": _values(start.fields)},
        "answers": form.answers,
    }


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


def _values(fields: Fields) -> dict[str, Any]:
    return {
        "content": LINE_BREAK.sub("\n", fields.content),
        "title": fields.title,
        "type": fields.type,
        "tags": fields.tags.split(","),
        "metadata": {key: read_value(text) for key, text in _filled(fields.rows)},
    }


def _filled(rows: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(key.strip(), text.strip()) for key, text in rows if key.strip() or text.strip()]


def _check_rows(rows: list[tuple[str, str]]) -> None:
    if "" in dict(rows):
        raise InvalidArgument("A metadata row has a value but no name.")
    if len(dict(rows)) < len(rows):
        raise InvalidArgument("Two metadata rows have the same name. Keep one of them.")


def _in_a_field(text: str) -> str:
    return LINE_BREAK.sub(" ", text).strip()
