"""Prepared queries: the few that nearly every call makes have their SQL written only once.

Django takes several times longer to write a lookup's SQL than the database takes to run it.
"""

from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Expression, Field, Model, QuerySet

M = TypeVar("M", bound=Model)
Given = str | int | list[int] | list[str]


class Slot(Expression):
    """A placeholder in a filter, for a text or an integer that each run supplies. `__in` takes a list."""

    def __init__(self, name: str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class Prepared(Generic[M]):
    """A query that is compiled at its first use. Its results are never cached.

    Use it as `Prepared(Token.objects.filter(digest=Slot("digest"))).first(digest=...)`.
    """

    def __init__(self, queryset: QuerySet[M, Any]) -> None:
        self._queryset = queryset

    def rows(self, **values: Given) -> list[Any]:
        """The rows of a `values_list`."""
        compiler, sql, parameters = self._compiled
        given = [values[one.name] if isinstance(one, Slot) else one for one in parameters]
        if any(isinstance(one, list) for one in given):
            lists = [one if isinstance(one, list) else [one] for one in given]
            sql %= tuple(", ".join(["%s"] * len(each)) or "NULL" for each in lists)
            given = [one for each in lists for one in each]
        with connection.cursor() as cursor:
            cursor.execute(sql, given)
            found = list(cursor.fetchall())
        return list(compiler.apply_converters(found, self._converters)) if self._converters else found

    def first(self, **values: Given) -> M | None:
        """The object that a unique key names. `select_related` may follow required foreign keys."""
        rows = self.rows(**values)
        return self._build(self._compiled[0].klass_info, rows[0]) if rows else None

    def _build(self, layout: dict[str, Any], row: Any) -> Any:
        selected = self._compiled[0].select
        fields = {selected[column][0].target.attname: row[column] for column in layout["select_fields"]}
        built = layout["model"].from_db(DEFAULT_DB_ALIAS, list(fields), list(fields.values()))
        for related in layout.get("related_klass_infos", []):
            setattr(built, related["field"].name, self._build(related, row))
        return built

    @cached_property
    def _converters(self) -> Any:
        compiler = self._compiled[0]
        return compiler.get_converters([column for column, _, _ in compiler.select])

    @cached_property
    def _compiled(self) -> tuple[Any, str, Any]:
        compiler = self._queryset.query.clone().get_compiler(DEFAULT_DB_ALIAS)
        return compiler, *compiler.as_sql()
