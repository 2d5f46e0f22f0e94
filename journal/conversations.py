"""Adds and lists the turns of conversations."""

from base.text import estimate_tokens
from journal.entries import NEWEST_FIRST, add_entry, readable_entries
from journal.models import Entry, EntryKind
from spaces.access import Access


def add_turn(
    access: Access, *, session: str, role: str, content: str, user_id: str = "", project: str = ""
) -> Entry:
    return add_entry(
        access,
        Entry(
            kind=EntryKind.TURN, session=session, role=role, content=content, user_id=user_id, project=project
        ),
    )


def list_turns(
    access: Access,
    *,
    session: str,
    user_id: str = "",
    every_user: bool = False,
    budget: int | None = None,
    most: int | None = None,
) -> list[Entry]:
    """List a session's turns, oldest first. A budget of tokens drops the oldest, and never leaves a gap."""
    turns = readable_entries(access, user_id=user_id).filter(kind=EntryKind.TURN, session=session)
    if not every_user:  # A person's preview of a briefing holds no more than an agent's briefing.
        turns = turns.filter(user_id__in={"", user_id})
    latest = turns.order_by(*NEWEST_FIRST).only(
        "key", "kind", "at", "agent", "role", "content", "user_id", "project"
    )
    kept, spent = [], 0
    for turn in latest[:budget][:most]:  # Every turn costs a token at least.
        spent += estimate_tokens(turn.content)
        if budget is not None and spent > budget:
            break
        kept.append(turn)
    return kept[::-1]
