"""Running SQL that is written by hand."""

from typing import Any

from django.db import connection


def run_sql(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    """Run one statement and return its rows, if it gives any."""
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall()) if cursor.description else []
