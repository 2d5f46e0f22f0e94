"""Finds, adds and moves identities. No other module writes one."""

import hashlib
from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils import timezone

from base.prepared import Prepared, Slot
from base.projects import project_folder
from ledger.models import StoreId
from ledger.recording import Touched, record
from projects.models import Identity, IdentityKind
from spaces.access import Access

_LIVE = Prepared(Identity.objects.filter(space=Slot("space"), key=Slot("key"), live=True))


def live_identities(access: Access) -> QuerySet[Identity]:
    return access.query(Identity).filter(live=True)


def find_identity(access: Access, kind: IdentityKind, value: str) -> Identity | None:
    return (
        _LIVE.first(space=access.space.pk, key=_key(kind, value))
        if value and access.sees_whole_space
        else None
    )


def add_identity(access: Access, kind: IdentityKind, value: str, *, project: str) -> Identity:
    """Add an identity without a change in the ledger, since meeting a repository is nothing to undo."""
    access.require_write()
    return Identity.objects.create(
        space=access.space,
        key=_key(kind, value),
        kind=kind,
        value=value,
        project=project,
        created_at=timezone.now(),
    )


def note_repository(access: Access, folder: Identity, *, remote: str, cloned_at: int) -> None:
    """Note which repository lies in a folder now. Retired rows get it too, as an undo may revive them."""
    access.require_write()
    access.query(Identity).filter(key=folder.key).update(remote=remote, cloned_at=cloned_at)


def move_identities(access: Access, *, old: str, new: str) -> int:
    """Give all identities of one project to another, which also gets the old name. Return their number."""
    moving = list(live_identities(access).filter(project=old).order_by("pk"))
    if reused := find_identity(access, IdentityKind.FORMER_NAME, new):
        switch_identity(access, reused, None)
    for row in moving:
        if row != reused:
            switch_identity(access, row, _copy(access, row, project=new))
    former = Identity(key=_key(IdentityKind.FORMER_NAME, old), kind=IdentityKind.FORMER_NAME, value=old)
    earlier = find_identity(access, IdentityKind.FORMER_NAME, old)
    switch_identity(access, earlier, _copy(access, former, project=new))
    return sum(row.kind != IdentityKind.FORMER_NAME for row in moving)


def switch_identity(access: Access, before: Identity | None, after: Identity | None) -> None:
    """Retire one row of an identity and make another live, as an item in the ledger. Either may be None."""
    access.require_write()
    rows = [row for row in (before, after) if row]
    for row in rows:
        access.query(Identity).filter(pk=row.pk).update(live=row is after)
    action = "moved" if before and after else "created" if after else "deleted"
    last = rows[-1]
    touched = Touched(
        last.key, project_folder(last.project), action, before.pk if before else None, last.pk, not after
    )
    record(access, StoreId.IDENTITIES, [touched], at=timezone.now())


def rows_of(access: Access, keys: Sequence[str]) -> list[Identity]:
    return list(access.query(Identity).filter(key__in=keys))


def _copy(access: Access, row: Identity, *, project: str) -> Identity:
    same = {name: getattr(row, name) for name in ("key", "kind", "value", "remote", "cloned_at")}
    return Identity.objects.create(
        space=access.space, project=project, live=False, created_at=timezone.now(), **same
    )


def _key(kind: IdentityKind, value: str) -> str:
    return hashlib.sha256(f"{kind.value}:{value}".encode()).hexdigest()[:32]
