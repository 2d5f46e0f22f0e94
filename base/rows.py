"""Inserting, updating and deleting rows without the ORM, for the tables that every write touches.

With `bulk_create` and `update` in place of these functions, writing a note takes about a fifth longer.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import DateTimeField, Field, JSONField, Model

from base.batches import batches
from base.sql import run_sql

M = TypeVar("M", bound=Model)
ColumnValues = Mapping[str, Any]

_INSERTED_AT_ONCE = 200


def insert(model: type[Model], rows: Sequence[ColumnValues]) -> list[int]:
    """Insert rows that all have the same columns, and return their ids."""
    ids: list[int] = []
    for batch in batches(rows, _INSERTED_AT_ONCE):
        columns = ", ".join(f'"{column}"' for column in batch[0])
        places = ", ".join([f"({_places(len(batch[0]))})"] * len(batch))
        sql = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES {places} RETURNING id"
        ids += sorted(pk for (pk,) in run_sql(sql, *_values(model, batch)))
    return ids


def create(model: type[M], objects: Sequence[M]) -> None:
    """Insert unsaved objects whose foreign keys are set as ids, and give them their primary keys."""
    columns = [field.attname for field in model._meta.fields if not field.primary_key]
    ids = insert(model, [{column: vars(each)[column] for column in columns} for each in objects])
    for each, pk in zip(objects, ids, strict=True):
        each.pk, each._state.adding, each._state.db = pk, False, DEFAULT_DB_ALIAS


def update(model: type[Model], pk: int, row: ColumnValues) -> None:
    columns = ", ".join(f'"{column}" = %s' for column in row)
    run_sql(f"UPDATE {model._meta.db_table} SET {columns} WHERE id = %s", *_values(model, [row]), pk)


def delete(model: type[Model], column: str, values: Sequence[int]) -> None:
    """Delete rows without cascading, for which Django would first load every row with its text."""
    for batch in batches(values):
        run_sql(f"DELETE FROM {model._meta.db_table} WHERE {column} IN ({_places(len(batch))})", *batch)


def _places(count: int) -> str:
    return ", ".join(["%s"] * count)


def _values(model: type[Model], rows: Sequence[ColumnValues]) -> list[Any]:
    columns = list(rows[0])
    values = [row[column] for row in rows for column in columns]
    database, adapted = connections[DEFAULT_DB_ALIAS], _adapted_fields(model)
    for place, column in enumerate(columns):
        if field := adapted.get(column):
            # Converting is slow, and the rows of a batch mostly have the same time, kind and so on.
            last, converted = object(), None
            for index in range(place, len(values), len(columns)):
                if (value := values[index]) is not last and not (value == last and last in ([], {})):
                    last, converted = value, field.get_db_prep_save(value, database)
                values[index] = converted
    return values


@cache
def _adapted_fields(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    """The fields whose values must be converted, because each engine stores them in its own form."""
    fields = model._meta.fields
    return {one.attname: one for one in fields if one.choices or isinstance(one, DateTimeField | JSONField)}
