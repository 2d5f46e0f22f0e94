"""Tells a page where each link in a text leads, to a live document or to one in the trash."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from base.batches import batches
from base.paths import path_key
from documents.links.resolving import Resolver, link_ending, live_resolver, trash_resolver
from documents.markdown.mentions import LinkTarget, Mention
from documents.models import Document, Link
from search.models import Shelf
from spaces.access import Access


class Lead(NamedTuple):
    path: str
    trashed: bool


def follow_links(access: Access, source: str, targets: Sequence[LinkTarget]) -> dict[LinkTarget, Lead]:
    """Follow links as if they stood in the document at `source`. Those that lead nowhere are left out.

    A link that is stored there leads to the document that it has found, though a namesake may be nearer.
    """
    if not targets:
        return {}
    stored = access.query(Document).filter(key=path_key(source)).values_list("pk", "former_paths")
    source_id, former_paths = next(iter(stored), (None, []))
    found, awaited = _stored_ends(source_id)
    live = live_resolver(access.space, (link_ending(target, source) for target in targets))

    def first(target: LinkTarget, resolvers: list[Resolver]) -> int | None:
        return next(filter(None, (one.resolve(target, source, former_paths) for one in resolvers)), None)

    ids = {target: first(target, [*map(live.only, found[target]), live]) for target in targets}
    if doubtful := [target for target in targets if not ids[target] or awaited[target]]:
        trash = trash_resolver(access)
        for target in doubtful:
            meant = first(target, [*map(trash.only, awaited[target])])
            ids[target] = meant or ids[target] or first(target, [trash])
    documents = access.query(Document).values_list("pk", "path", "shelf")
    rows = (
        row for batch in batches(set(filter(None, ids.values()))) for row in documents.filter(pk__in=batch)
    )
    leads = {pk: Lead(path, shelf == Shelf.TRASH) for pk, path, shelf in rows}
    return {target: leads[pk] for target, pk in ids.items() if pk in leads}


def _stored_ends(source_id: int | None) -> tuple[dict[LinkTarget, list[int]], dict[LinkTarget, list[int]]]:
    """Map the targets of a document's links to their destinations, and to the documents they wait for."""
    found, awaited = defaultdict(list), defaultdict(list)
    links = Link.objects.filter(source=source_id).order_by("pk") if source_id else Link.objects.none()
    for destination, waits_for, *fields in links.values_list("destination", "waits_for", *Mention._fields):
        for target in Mention(*fields).targets:
            if destination:
                found[target].append(destination)
            elif waits_for:
                awaited[target].append(waits_for)
    return found, awaited
