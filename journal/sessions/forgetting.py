"""Destroys sessions, and remembers their ids in the ledger so that no import or capture brings them back."""

from collections.abc import Collection, Iterable

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from base.batches import batches
from base.sessions import session_path
from journal.entries import destroy_entries, purged_ids, rows_of
from journal.models import FROM_TRANSCRIPT, LIVE, Entry, EntryKind
from ledger.models import ChangeItem, StoreId
from ledger.recording import PURGED, record_purge
from spaces.access import Access

_FORGOTTEN = "session "  # The start of the purge's subject. No entry's id has a space.


def is_known(access: Access, session: str) -> bool:
    """Say whether a session is stored, is in the trash or has been forgotten."""
    return bool(_keys(access, session) or (access.sees_whole_space and forgotten_among(access, [session])))


def forget_session(access: Access, session: str) -> None:
    """Destroy every turn of a session, in the trash too."""
    access.require_purge()
    for batch in batches(_keys(access, session)):
        destroy_entries(access, rows_of(access, batch))
    mark_forgotten(access, [session])


def sessions_in_project(access: Access, project: str) -> list[str]:
    """List the sessions that have a turn in a project, or had one there when it went to the trash."""
    replaced = access.without_folder_limit().query(Entry).filter(LIVE, key=OuterRef("key"))
    sessions = _turns(access).filter(project=project).values_list("session", flat=True).distinct()
    return sorted(sessions.filter(LIVE).union(sessions.filter(~LIVE, ~Exists(replaced))))


def mark_forgotten(access: Access, sessions: Iterable[str]) -> None:
    """Bar sessions from being taken in again. One that still has turns from a transcript is left alone."""
    stored = access.without_folder_limit().query(Entry).filter(FROM_TRANSCRIPT)
    paths = {
        _FORGOTTEN + one: session_path(one) for one in sessions if not stored.filter(session=one).exists()
    }
    record_purge(access, StoreId.ENTRIES, paths, at=timezone.now())


def forgotten_among(access: Access, sessions: Collection[str]) -> set[str]:
    subjects = purged_ids(access, (_FORGOTTEN + session for session in sessions))
    return {subject.removeprefix(_FORGOTTEN) for subject in subjects}


def forgotten_sessions(access: Access) -> list[str]:
    purges = access.query(ChangeItem).filter(
        store=StoreId.ENTRIES, action=PURGED, subject__startswith=_FORGOTTEN
    )
    return [
        subject.removeprefix(_FORGOTTEN)
        for subject in purges.order_by("pk").values_list("subject", flat=True)
    ]


def _keys(access: Access, session: str) -> set[str]:
    turns = _turns(access).filter(session=session).values_list("key", flat=True)
    return {*turns.filter(LIVE), *turns.filter(~LIVE)}  # Each by its own index.


def _turns(access: Access) -> QuerySet[Entry]:
    return access.query(Entry).filter(kind=EntryKind.TURN)
