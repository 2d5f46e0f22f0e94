"""Tells whether two statements came to Memory together, so that neither is known to be the later."""

from collections.abc import Sequence
from datetime import datetime

from base.batches import batches
from documents.models import Version
from ledger.models import Change
from search.models import Shelf
from search.querying.hits import Hit
from spaces.access import Access


class Imports:
    """When the imports and syncs ran, and when the documents of some hits were first stored."""

    def __init__(self, access: Access, hits: Sequence[Hit]) -> None:
        changes = access.without_folder_limit().query(Change).filter(operation__in=("import", "apply_sync"))
        self._spans = list(changes.values_list("at", "ended_at"))
        firsts = access.query(Version).filter(number=1).values_list("document", "at")
        refs = {hit.ref for hit in hits if hit.shelf == Shelf.DOCUMENTS}
        self._stored_at = dict(row for batch in batches(refs) for row in firsts.filter(document__in=batch))

    def came_together(self, one: Hit, other: Hit) -> bool:
        start, end = sorted(map(self._arrival, (one, other)))
        is_one_import = any(at <= start and end <= ended_at for at, ended_at in self._spans)
        return is_one_import or one.written_at == other.written_at

    def _arrival(self, hit: Hit) -> datetime:
        """An imported statement has the time of its file, which a copy or a checkout may have set."""
        stored_at = self._stored_at.get(hit.ref) if hit.shelf == Shelf.DOCUMENTS else None
        return max(hit.written_at, stored_at or hit.written_at)
