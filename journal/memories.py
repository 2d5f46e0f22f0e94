"""Lists lasting memories, and destroys those that have expired.

Until it is destroyed, an expired memory is hidden by `unexpired()` in `entries.py`.
"""

from django.db.models import Q, QuerySet
from django.utils import timezone

from journal.entries import NEWEST_FIRST, destroy_entries, readable_entries
from journal.models import LIVE, Entry, EntryKind
from spaces.access import Access
from spaces.models import Space


def list_memories(access: Access, *, session: str = "", user_id: str = "") -> QuerySet[Entry]:
    """List memories, newest first. Given a session or a user, list only the memories that have it."""
    wanted = {name: value for name, value in {"session": session, "user_id": user_id}.items() if value}
    return _memories(access, user_id).filter(**wanted)


def memories_to_recall(access: Access, *, session: str = "", user_id: str = "") -> QuerySet[Entry]:
    """List the memories that an agent should be told: everyone's, this session's and this user's."""
    shared = Q(user_id="", session__in={"", session})
    return _memories(access, user_id).filter(shared | Q(user_id=user_id) if user_id else shared)


def prune_memories(access: Access) -> int:
    """Destroy every expired memory, in the trash or not. Return how many were not in the trash."""
    access.require_write()
    expired = access.query(Entry).filter(expires_at__lte=timezone.now())
    count = expired.filter(LIVE).count()
    destroy_entries(access, list(expired.only("key", "position")))
    return count


def spaces_to_prune() -> list[Space]:
    expired = Entry.objects.filter(expires_at__lte=timezone.now())
    return list(Space.objects.filter(pk__in=expired.values("space")))


def _memories(access: Access, user_id: str) -> QuerySet[Entry]:
    return readable_entries(access, user_id=user_id).filter(kind=EntryKind.MEMORY).order_by(*NEWEST_FIRST)
