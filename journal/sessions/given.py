"""Remembers what each session has been given, so that recall tells it nothing twice."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from django.utils import timezone

from base.aside import write_aside
from base.database_errors import database_errors
from base.errors import Unavailable
from journal.models import Given
from spaces.access import Access
from spaces.locking import writing
from spaces.models import Space

_KEPT = timedelta(days=30)


@dataclass(eq=False)
class _Giving:
    space_id: int
    session: str
    paths: list[str]
    at: datetime
    afresh: bool


_unstored: list[_Giving] = []  # These wait for the write lock, and count in this process meanwhile.


def given_times(access: Access, session: str, paths: Iterable[str]) -> dict[str, datetime]:
    """Say when the session was last given each of these paths, leaving out those that it never was."""
    wanted = {_digest(path): path for path in paths}
    waiting = [one for one in _unstored.copy() if (one.space_id, one.session) == (access.space.pk, session)]
    rows = Given.objects.filter(space=access.space, session=_digest(session), source__in=wanted)
    times = {wanted[source]: at for source, at in rows.order_by("at").values_list("source", "at")}
    for one in waiting:
        given = {path: one.at for path in one.paths if _digest(path) in wanted}
        times = given if one.afresh else times | given
    return times


def note_given(access: Access, session: str, paths: Iterable[str], *, afresh: bool = False) -> None:
    """Record paths as given. With `afresh`, the session has started anew and lost what it was given before.

    This is no change to what the space holds, so a reader may do it, and it is not in the ledger.
    """
    _unstored.append(giving := _Giving(access.space.pk, session, list(paths), timezone.now(), afresh))
    write_aside(partial(_store, access.space, giving))


def _store(space: Space, giving: _Giving) -> None:
    rows, session = Given.objects.filter(space=space), _digest(giving.session)
    try:
        with suppress(Unavailable), database_errors(), writing(space):  # Reading goes on with a full disk.
            rows.filter(at__lt=giving.at - _KEPT).delete()
            if giving.afresh:
                rows.filter(session=session).delete()
            Given.objects.bulk_create(
                Given(space=space, session=session, source=_digest(path), at=giving.at)
                for path in giving.paths
            )
    finally:
        _unstored.remove(giving)


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
