"""The database field for keys, and the condition that finds the keys in a folder."""

from typing import TYPE_CHECKING, Any

from django.db import connection, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.functions import Collate

from base.paths import ROOT, key_range

if TYPE_CHECKING:
    _TextField = models.TextField[str, str]
else:
    _TextField = models.TextField


class KeyField(_TextField):
    """Text that sorts byte by byte on every engine, so that a folder is one range of an index."""

    def db_parameters(self, connection: BaseDatabaseWrapper) -> dict[str, str | None]:
        parameters: dict[str, Any] = super().db_parameters(connection)
        return parameters | {"collation": connection.settings_dict.get("KEY_COLLATION")}


def bytewise(field: str) -> models.F | Collate:
    """Sort by a field that is no key in the way that keys and Python's strings are sorted."""
    collation = connection.settings_dict.get("KEY_COLLATION")
    return Collate(field, collation) if collation else models.F(field)


def inside(folder: str, field: str = "key") -> models.Q:
    """Build the condition for rows whose key lies in a folder, at any depth."""
    if folder == ROOT:
        return models.Q()
    start, end = key_range(folder)
    return models.Q(**{f"{field}__gte": start, f"{field}__lt": end})
