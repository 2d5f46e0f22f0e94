"""The write lock of a space."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import IntegrityError, connection, transaction

from base.errors import NotFound
from base.prepared import Prepared, Slot
from spaces.models import Space

_SPACE = Prepared(Space.objects.filter(pk=Slot("id")))


@contextmanager
def writing(space: Space) -> Iterator[None]:
    """Open a transaction in which no one else writes to this space, so what it reads stays current."""
    try:
        with transaction.atomic():
            # An engine without row locks lets in one writer at a time by itself.
            if connection.features.has_select_for_update:
                Space.objects.select_for_update(no_key=True).values("pk").get(pk=space.pk)
            yield
    except (IntegrityError, Space.DoesNotExist):
        reload_space(space)  # It may have been deleted while this call waited for the lock.
        raise


def reload_space(space: Space) -> Space:
    """Read a space again, with the name that it has now, or refuse if it has been deleted."""
    if current := _SPACE.first(id=space.pk):
        return current
    raise NotFound(f"The space {space.name} has been deleted.")
