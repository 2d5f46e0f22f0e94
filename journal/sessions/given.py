"""Remembers what each session has been given, so that recall tells it nothing twice."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from django.utils import timezone

from base.database_errors import database_errors
from base.errors import Unavailable
from journal.models import Given
from spaces.access import Access
from spaces.locking import writing

_KEPT = timedelta(days=30)


def given_times(access: Access, session: str, paths: Iterable[str]) -> dict[str, datetime]:
    """Say when the session was last given each of these paths, leaving out those that it never was."""
    wanted = {_digest(path): path for path in paths}
    rows = Given.objects.filter(space=access.space, session=_digest(session), source__in=wanted)
    return {wanted[source]: at for source, at in rows.order_by("at").values_list("source", "at")}


def note_given(access: Access, session: str, paths: Iterable[str], *, afresh: bool = False) -> None:
    """Record paths as given. With `afresh`, the session has started anew and lost what it was given before.

    This is no change to what the space holds, so a reader may do it, and it is not in the ledger.
    """
    now, rows = timezone.now(), Given.objects.filter(space=access.space)
    with suppress(Unavailable), database_errors(), writing(access.space):  # Reading goes on with a full disk.
        rows.filter(at__lt=now - _KEPT).delete()
        if afresh:
            rows.filter(session=_digest(session)).delete()
        Given.objects.bulk_create(
            Given(space=access.space, session=_digest(session), source=_digest(path), at=now)
            for path in paths
        )


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
