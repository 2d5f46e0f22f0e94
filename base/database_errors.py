"""Turns a database's failures into refusals that say what to do."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError, InterfaceError, OperationalError, connection

from base.errors import Unavailable


@contextmanager
def database_errors() -> Iterator[None]:
    """Report a full disk or a lost connection as what it is, and connect afresh the next time."""
    try:
        yield
    except (OperationalError, InterfaceError) as error:
        if not connection.in_atomic_block:
            connection.close()
        cause = str(error).partition("\n")[0]
        raise Unavailable(f"The database is unavailable: {cause}. Try again when that is mended.") from error
    except DatabaseError as error:
        if not is_damage(error):
            raise
        raise Unavailable(f"The database is damaged: {error}. Run `memory doctor`.") from error


def is_damage(error: Exception) -> bool:
    """Detect a corrupt file. A driver raises a bare DatabaseError for one, and Django's own have no cause."""
    return type(error) is DatabaseError and error.__cause__ is not None
