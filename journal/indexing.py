"""Updates and checks what is derived from live entries: their search index items, causes and effects."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.db.models import prefetch_related_objects

from base.batches import batches
from base.sessions import is_tool_line, prose_in
from journal.models import LIVE, Consequence, Entry
from journal.text import body_of, title_of
from search.indexing import index
from search.indexing.checking import drop_orphans, misindexed, orphans
from search.indexing.records import IndexRecord, Section
from search.models import SESSION, Shelf
from spaces.access import Access
from spaces.locking import writing
from spaces.models import Space


def index_entries(space: Space, entries: Sequence[Entry]) -> None:
    prefetch_related_objects(entries, "actor")
    index.put(space, [_record(entry) for entry in entries])
    Consequence.objects.bulk_create(
        Consequence(space=space, stated_by=entry, cause=cause, effect=effect)
        for entry in entries
        for cause, effect in _consequences(entry)
    )


def forget_entries(space: Space, rows: Sequence[int]) -> None:
    index.drop(space, Shelf.ENTRIES, rows)
    for batch in batches(rows):
        Consequence.objects.filter(stated_by__in=batch).delete()


def reindex_entries(access: Access) -> int:
    live = access.query(Entry).filter(LIVE)
    rows = list(live.order_by("pk").values_list("pk", flat=True))
    for batch in batches(rows):
        with writing(access.space):
            forget_entries(access.space, batch)
            index_entries(access.space, list(live.filter(pk__in=batch).order_by("pk")))
    with writing(access.space):
        drop_orphans(access.space, Shelf.ENTRIES, originals=live)
    return len(rows)


def misindexed_entries(access: Access) -> Iterator[str]:
    """Yield the paths of the entries that the index is wrong about."""
    live = access.query(Entry).filter(LIVE)
    for batch in batches(list(live.values_list("pk", flat=True))):
        entries = Entry.objects.filter(pk__in=batch).select_related("actor")
        yield from misindexed(access.space, [_record(entry) for entry in entries])
    yield from orphans(access.space, Shelf.ENTRIES, originals=live).values_list("path", flat=True)


def _record(entry: Entry) -> IndexRecord:
    record = IndexRecord(
        shelf=Shelf.ENTRIES,
        ref=entry.pk,
        path=entry.path,
        key="",
        kind=entry.kind,
        project=entry.project,
        title=title_of(entry),
        sections=[Section(body_of(entry))],
        tags=entry.tags,
        updated_at=entry.at,
        actor=entry.actor.name,
        dated_at=entry.at,
        expires_at=entry.expires_at,
        user_id=entry.user_id,
    )
    return record if entry.position is None else _as_part_of_a_session(record, entry)


def _as_part_of_a_session(record: IndexRecord, turn: Entry) -> IndexRecord:
    """Index a transcript's turn with its prose apart from its tool calls, of which each counts once."""
    calls = "\n".join(dict.fromkeys(filter(is_tool_line, turn.content.split("\n"))))
    sections = [Section(prose_in(turn.content)), Section(calls)]
    return replace(
        record, kind=SESSION, title=turn.name, sections=sections, turn=turn.position, role=turn.role
    )


def _consequences(entry: Entry) -> list[tuple[str, str]]:
    """List an entry's links. Some logs repeat its cause among its effects, where it only points back."""
    pairs = [(cause, entry.key) for cause in entry.cause_ids]
    pairs += [(entry.key, effect) for effect in entry.effect_ids if effect not in entry.cause_ids]
    return [(cause, effect) for cause, effect in pairs if cause != effect]
