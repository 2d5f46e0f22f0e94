"""Finds and redacts a text in the columns of any table.

The rows are searched here and not by the database, whose log would otherwise show the text.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import JSONField, Model, QuerySet, TextField

from base.batches import batches
from base.redaction import Redactor
from spaces.access import Access
from spaces.locking import writing

ROWS_AT_A_TIME = 100


def text_columns(model: type[Model]) -> list[str]:
    """List the columns that hold free text or JSON."""
    return [field.name for field in model._meta.fields if isinstance(field, TextField | JSONField)]


def rows_holding(rows: QuerySet[Any], columns: Sequence[str], redactor: Redactor) -> Iterator[dict[str, Any]]:
    """Yield the `pk` and these columns of each row that has the text in one of them. It takes no lock."""
    for ids in batches(list(rows.order_by("pk").values_list("pk", flat=True)), ROWS_AT_A_TIME):
        for row in rows.model._base_manager.filter(pk__in=ids).order_by("pk").values("pk", *columns):
            if redactor.occurrences([row[column] for column in columns]):
                yield row


def redact_columns(access: Access, rows: QuerySet[Any], columns: Sequence[str], redactor: Redactor) -> None:
    """Replace the text in columns from which nothing is derived, and which need not be unique."""
    table = rows.model._base_manager
    for ids in batches([row["pk"] for row in rows_holding(rows, columns, redactor)], ROWS_AT_A_TIME):
        with writing(access.space):
            for row in table.filter(pk__in=ids).values("pk", *columns):
                table.filter(pk=row["pk"]).update(**{name: redactor.redact(row[name]) for name in columns})
