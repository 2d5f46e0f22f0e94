"""Stores dismissals and looks them up."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from base.batches import batches
from base.prepared import Prepared, Slot
from dismissals.models import Dismissal
from ledger.models import StoreId
from ledger.recording import Touched, record
from search.models import Item, Shelf
from spaces.access import Access

DISMISSED = "dismissed"
REOPENED = "reopened"

_AMONG = Prepared(
    Dismissal.objects.filter(space=Slot("space"), digest__in=Slot("digests"), live=True).values_list("digest")
)


class Dismissible(NamedTuple):
    """Something that can be dismissed, with the document or entry that it is about."""

    digest: str
    kind: str
    shelf: int
    ref: int
    path: str
    project: str


def digest_of(*parts: object) -> str:
    return hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=12).hexdigest()


def all_dismissals(access: Access) -> QuerySet[Dismissal]:
    """Select the space's rows for any token, since only someone who sees a finding can know its digest."""
    return access.without_folder_limit().query(Dismissal)


def dismissed_among(access: Access, digests: list[str]) -> set[str]:
    return {digest for (digest,) in _AMONG.rows(space=access.space.pk, digests=digests)} if digests else set()


def live_digests(access: Access) -> QuerySet[Dismissal, str]:
    return all_dismissals(access).filter(live=True).values_list("digest", flat=True)


def dismissals_about(access: Access, items: QuerySet[Item]) -> QuerySet[Dismissal]:
    """Select the dismissals that are about these items of the search index, in the trash or not."""
    entries = Q(shelf=Shelf.ENTRIES)
    return all_dismissals(access).filter(
        entries & Q(ref__in=items.filter(entries).values("ref"))
        | ~entries & Q(ref__in=items.exclude(entries).values("ref"))
    )


def dismiss(access: Access, findings: Sequence[Dismissible]) -> None:
    """Dismiss findings. The caller has checked the right to, and holds `writing(access.space)`."""
    for batch in batches(findings):
        known = all_dismissals(access).filter(digest__in=[finding.digest for finding in batch])
        rows = {row.digest: row for row in known}
        new = [
            Dismissal(space=access.space, digest=digest, kind=kind, shelf=shelf, ref=ref, live=False)
            for digest, kind, shelf, ref, *_ in batch
            if digest not in rows
        ]
        rows |= {row.digest: row for row in Dismissal.objects.bulk_create(new)}
        switch(access, ((rows[finding.digest], finding.path) for finding in batch), live=True)


def switch(access: Access, rows: Iterable[tuple[Dismissal, str]], *, live: bool) -> None:
    """Put dismissals into force or lift them. Each comes with the path that the ledger is to name."""
    changing = [(row, path) for row, path in rows if row.live != live]
    all_dismissals(access).filter(pk__in=[row.pk for row, _ in changing]).update(live=live)
    action = DISMISSED if live else REOPENED
    touched = [
        Touched(row.digest, path, action, None if live else row.pk, row.pk, not live)
        for row, path in changing
    ]
    record(access, StoreId.DISMISSALS, touched, at=timezone.now())
