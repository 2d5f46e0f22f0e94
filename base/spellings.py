"""Compares a column with a text in any letter case, alike on every engine.

Django's `iexact` would not do, because SQLite knows the cases of ASCII letters only.
"""

from typing import Any

from django.db.models import Q, QuerySet

from base.paths import fold


def in_any_case(rows: QuerySet[Any], column: str, text: str | None) -> Q:
    """Build the condition for a column with few values, such as a type. Without text, all rows pass."""
    if not text:
        return Q()
    spellings, wanted = rows.order_by().values_list(column, flat=True).distinct(), fold(text)
    return Q(**{f"{column}__in": [one for one in spellings if fold(one) == wanted]})
