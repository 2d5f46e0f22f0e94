"""The write lock of a space."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from spaces.models import Space


@contextmanager
def writing(space: Space) -> Iterator[None]:
    """Open a transaction in which no one else writes to this space, so what it reads stays current."""
    with transaction.atomic():
        # An engine without row locks lets in one writer at a time by itself.
        if connection.features.has_select_for_update:
            Space.objects.select_for_update(no_key=True).values("pk").get(pk=space.pk)
        yield
