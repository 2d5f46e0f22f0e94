"""Writing the rows that every write pays for. The ORM would take most of its time."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import DateTimeField, Field, JSONField, Model

from base.batches import batches
from base.sql import run

M = TypeVar("M", bound=Model)
Row = Mapping[str, Any]  # By column.

_INSERTED_AT_ONCE = 200


def insert(model: type[Model], rows: Sequence[Row]) -> list[int]:
    """The rows must have the same columns. Returns their ids."""
    ids: list[int] = []
    for batch in batches(rows, _INSERTED_AT_ONCE):
        columns = ", ".join(f'"{column}"' for column in batch[0])
        places = ", ".join([f"({_places(len(batch[0]))})"] * len(batch))
        sql = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES {places} RETURNING id"
        ids += sorted(pk for (pk,) in run(sql, *_values(model, batch)))
    return ids


def create(model: type[M], objects: Sequence[M]) -> None:
    """What `bulk_create` does, for objects whose foreign keys are known already."""
    columns = [field.attname for field in model._meta.fields if not field.primary_key]
    ids = insert(model, [{column: vars(each)[column] for column in columns} for each in objects])
    for each, pk in zip(objects, ids, strict=True):
        each.pk, each._state.adding, each._state.db = pk, False, DEFAULT_DB_ALIAS


def update(model: type[Model], pk: int, row: Row) -> None:
    columns = ", ".join(f'"{column}" = %s' for column in row)
    run(f"UPDATE {model._meta.db_table} SET {columns} WHERE id = %s", *_values(model, [row]), pk)


def delete(model: type[Model], column: str, values: Sequence[int]) -> None:
    """Without cascades, for which Django would first load every row, text and all."""
    for batch in batches(values):
        run(f"DELETE FROM {model._meta.db_table} WHERE {column} IN ({_places(len(batch))})", *batch)


def _places(count: int) -> str:
    return ", ".join(["%s"] * count)


def _values(model: type[Model], rows: Sequence[Row]) -> list[Any]:
    database, adapted = connections[DEFAULT_DB_ALIAS], _adapted_fields(model)
    return [
        adapted[column].get_db_prep_save(row[column], database) if column in adapted else row[column]
        for row in rows
        for column in rows[0]
    ]


@cache
def _adapted_fields(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    """Those whose values each engine takes in its own form."""
    fields = model._meta.fields
    return {one.attname: one for one in fields if one.choices or isinstance(one, DateTimeField | JSONField)}
