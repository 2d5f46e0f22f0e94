"""Tells whether sessions are still as a page showed them, so that removing them takes nothing unseen."""

import hashlib
from collections.abc import Iterable, Sequence

from django.db.models import Count, Max

from base.batches import batches
from base.errors import Changed
from journal.models import LIVE, Entry, EntryKind
from spaces.access import Access

# For each session, the count and the newest of its live and its removed rows. A turn that grows adds a row.
States = dict[str, list[int]]


def states_of(access: Access, sessions: Iterable[str]) -> States:
    states: States = {}
    for batch in batches(sessions):
        turns = access.query(Entry).filter(kind=EntryKind.TURN, session__in=batch)
        live, removed = (  # Each by its own index.
            turns.filter(test).values_list("session").annotate(Count("removed_at"), Count("pk"), Max("pk"))
            for test in (LIVE, ~LIVE)
        )
        for session, *state in sorted(live.union(removed, all=True)):
            states.setdefault(session, []).extend(state)
    return states


def seal_of(states: States) -> str:
    return hashlib.sha256(repr(sorted(states.items())).encode()).hexdigest()[:24]


def check_seal(access: Access, sessions: Sequence[str], seal: str) -> States | None:
    """Refuse if the sessions have changed since the seal was made. Without a seal, anything passes."""
    if not seal:
        return None
    if seal_of(states := states_of(access, sessions)) != seal:
        raise Changed(
            "Nothing was removed, because sessions or turns have come or gone since they were shown. "
            "Look again."
        )
    return states


def is_unchanged(access: Access, session: str, checked: States | None) -> bool:
    """Check one session again under the write lock, which others get between one session and the next."""
    return checked is None or states_of(access, [session]).get(session) == checked.get(session)


def spared_warnings(sessions: Sequence[str]) -> list[str]:
    names = ", ".join(sessions)
    return [f"These sessions changed meanwhile, and were left alone: {names}."] if sessions else []
