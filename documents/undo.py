"""Documents as a store of the ledger. An undo makes new versions, so it can be undone in turn."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from django.db.models import Max

from base.batches import batches
from base.errors import Conflict, NotFound
from base.paths import path_key
from documents.attributes import derive_attributes
from documents.comparing import diff_between
from documents.graph.following import stop_waiting_for
from documents.history.merging import merge_values
from documents.history.reversals import Reversal, Revision, current_revision, differing_fields, reverse
from documents.history.versions import revision_at
from documents.kinds import kind_of
from documents.links.redirecting import redirecting_once, release_links
from documents.lookup import find_document, find_documents
from documents.models import Action, Document, Version
from documents.reverting import is_bare, revert_text
from documents.saving import PlannedVersion, save_changes
from documents.writing import (
    is_blank,
    move_aside,
    place_revision,
    place_where_free,
    purge_document,
    restore_document,
)
from ledger.histories import histories_of, newer_items, oldest_undone, revert_thing
from ledger.models import ChangeItem, StoreId
from ledger.stores import Label, Revert, Skip, Undo
from spaces.access import Access

_SAVED_AT_ONCE = 200


class _Timeline:
    """One document's revisions, which are rebuilt from the newest backwards as an undo asks for them."""

    def __init__(self, access: Access, document: Document, reversals: dict[int, Reversal | None]) -> None:
        self._access = access
        self.document, self.current = document, current_revision(document)
        self._reversals, self._number, self._revision = reversals, document.version, self.current
        self.oldest_undone: ChangeItem | None = None  # From this item on, no change is to stay.

    def states_around(self, item: ChangeItem) -> tuple[Revision, Revision]:
        after = self._at(item.after)
        # What did not exist before goes to the trash, from which its latest text can be restored.
        return replace(self.current, trashed=True) if item.before is None else self._at(item.before), after

    def is_same(self, one: Revision, other: Revision) -> bool:
        """The path of a document in the trash does not count, because others push it aside."""
        return differing_fields(one, other) in ([], ["path"] * one.trashed)

    def merge(self, item: ChangeItem, before: Revision, after: Revision, state: Revision) -> Revision | None:
        if state.trashed or after.trashed or (before.trashed and item.action != Action.CREATED):
            return None
        if before.trashed:
            # Only the lines go that it was created with. What others have added stays a document.
            before = replace(after, content="")
        content = revert_text(before.content, after.content, state.content, path=state.path)
        values, clashing = merge_values(*({"path": r.path, "given": r.given} for r in (after, state, before)))
        if content is None or clashing:
            return None
        was_made = self.oldest_undone and self.oldest_undone.action == Action.CREATED
        # An earlier undo of its creation has left the headings only for the sake of the observations.
        if is_blank(content) or (was_made and item.action != Action.CREATED and is_bare(content)):
            return replace(state, trashed=True)
        return Revision(content=self._as_at_first(content), **values)

    def describe(self, old: Revision, new: Revision) -> tuple[str, str] | None:
        if not (fields := differing_fields(old, new)):
            return None
        if old.trashed != new.trashed:
            action = Action.DELETED if new.trashed else Action.RESTORED
        else:
            action = Action.MOVED if fields == ["path"] else Action.UPDATED
        shown = (Revision(path=one.path, content="") if one.trashed else one for one in (old, new))
        moved = f"rename from {old.path}\nrename to {new.path}\n" if "path" in fields else ""
        return action.value, moved + diff_between(self._access, *shown, old=old.path, new=new.path)

    def label(self, state: Revision) -> Label:
        is_current = state.trashed or state is self.current
        title = self.document.title if is_current else derive_attributes(state).title
        return Label(state.path, kind_of(state.path).value, title)

    def position(self, item: ChangeItem) -> str:
        return f" (version {item.after})"

    def paths_on_the_way(self, revert: Revert) -> list[str]:
        """List the paths that a revert's steps lead back to, which their diffs show, and its last one."""
        reversals = (self._reversals.get(step.item.after) for step in revert.steps)
        return [*(one["path"] for one in reversals if one and "path" in one), revert.target.path]

    def _as_at_first(self, content: str) -> str:
        """Give a text that has lost every later change its white space back, which merges may shift."""
        if self.oldest_undone and self.oldest_undone.before:
            with suppress(NotFound):  # That version is no longer kept.
                first = revision_at(self.document, self.oldest_undone.before).content
                return first if first.split() == content.split() else content
        return content

    def _at(self, number: int) -> Revision:
        while self._number > number:
            if (reversal := self._reversals.get(self._number)) is None:
                raise Conflict("Its earlier versions are no longer kept (MEMORY_MAX_VERSIONS).")
            self._number, self._revision = self._number - 1, reverse(self._revision, reversal)
        return self._revision


def labels(access: Access, items: Sequence[ChangeItem]) -> dict[int, Label]:
    rows = access.query(Document).values_list("pk", "path", "kind", "title")
    ids = batches({int(item.subject) for item in items})
    found = {str(row[0]): Label(*row[1:]) for batch in ids for row in rows.filter(pk__in=batch)}
    return {item.pk: found[item.subject] for item in items if item.subject in found}


def plan(undo: Undo, chosen: Sequence[ChangeItem]) -> Iterator[list[Revert]]:
    """Plan every document first, because one may need the path that another gives up."""
    ids, staying, moving = {item.pk for item in chosen}, [], []
    for histories in histories_of(undo, chosen):
        for timeline in _timelines(undo.access, histories):
            history = histories[str(timeline.document.pk)]
            timeline.oldest_undone = oldest_undone(undo, history, ids) if undo.merge else None
            if not (revert := revert_thing(undo, timeline, history, ids)):
                continue
            if not all(map(undo.access.may_write_at, timeline.paths_on_the_way(revert))):
                undo.skipped[revert.key] = Skip(
                    timeline.current.path, f"It came from outside {undo.access.writable_folder}."
                )
            elif path_key(revert.target.path) == timeline.document.key:
                staying.append(revert)
            else:
                moving.append((revert, timeline))
    movable = _settle_paths(undo, staying, moving)
    yield from batches(staying, _SAVED_AT_ONCE)
    if movable:
        yield movable  # All at once, so that no one sees two documents halfway through swapping their paths.


def apply(undo: Undo, reverts: Sequence[Revert]) -> None:
    documents = _load(undo.access, (revert.subject for revert in reverts))
    in_place, moving = [], {}
    for revert in reverts:
        if (document := documents.get(int(revert.subject))) is None:
            continue
        if path_key(revert.target.path) == document.key:
            in_place.append(PlannedVersion(document, revert.target, _action(revert)))
        else:
            moving[document.pk] = revert
    save_changes(undo.access, in_place)
    with redirecting_once(undo.access.space):
        _move_back(undo, moving)
    stop_waiting_for(list(documents))
    # Links that an undone document had drawn to itself go back to where they led before.
    release_links(undo.access.space, [int(one.subject) for one in reverts if one.target.trashed])


def restore(access: Access, items: Sequence[ChangeItem]) -> None:
    with redirecting_once(access.space):
        for label in labels(access, items).values():
            restore_document(access, path=label.path)


def purge(access: Access, items: Sequence[ChangeItem]) -> None:
    for label in labels(access, items).values():
        purge_document(access, path=label.path)


def _move_back(undo: Undo, moving: dict[int, Revert]) -> None:
    for batch in batches(list(moving.values())):
        documents = _load(undo.access, (revert.subject for revert in batch))
        changes = [PlannedVersion(documents[int(one.subject)], one.target, _action(one)) for one in batch]
        for pk in place_where_free(undo.access, changes):
            del moving[pk]
    for pk, revert in list(moving.items()):
        holder = find_document(undo.access, revert.target.path)
        if holder and holder.pk in moving and holder.pk != pk:  # Its own turn is still to come.
            move_aside(undo.access, holder)
        document = undo.access.query(Document).get(pk=pk)
        try:
            place_revision(undo.access, document, revert.target, _action(revert))
        except Conflict:
            undo.skipped[revert.key] = _path_is_taken(document.path, revert)
        del moving[pk]


def _load(access: Access, subjects: Iterable[str]) -> dict[int, Document]:
    found = (access.query(Document).filter(pk__in=batch) for batch in batches(map(int, subjects)))
    return {document.pk: document for batch in found for document in batch}


def _timelines(access: Access, histories: dict[str, list[ChangeItem]]) -> list[_Timeline]:
    """Load the documents, each with the reversals that lead back to before its oldest item."""
    documents = _load(access, histories)
    by_oldest = defaultdict(list)
    for pk in documents:
        oldest = histories[str(pk)][-1]
        by_oldest[oldest.before or oldest.after].append(pk)
    reversals: dict[int | None, dict[int, Reversal | None]] = defaultdict(dict)
    for number, ids in by_oldest.items():
        later = Version.objects.filter(document__in=ids, number__gt=number)
        for document_id, later_number, reversal in later.values_list("document", "number", "reversal"):
            reversals[document_id][later_number] = reversal
    return [_Timeline(access, documents[pk], reversals[pk]) for pk in map(int, histories) if pk in documents]


def _settle_paths(undo: Undo, staying: list[Revert], moving: list[tuple[Revert, _Timeline]]) -> list[Revert]:
    """Return the documents that can go back to their earlier paths.

    A document cannot return to a path whose live holder stays, and so it may hold up another in turn. One
    that ends in the trash gives way: it stays where it is, and is added to `staying`.
    """
    holders = find_documents(undo.access, (revert.target.path for revert, _ in moving))
    left_since = _paths_left_meanwhile(undo) if moving else set()
    while True:
        ends_trashed = {int(revert.subject): revert.target.trashed for revert in staying}
        leaving = {timeline.document.pk for _, timeline in moving}
        held = {key: ends_trashed.get(d.pk, d.trashed) for key, d in holders.items() if d.pk not in leaving}
        taken = left_since | {key for key, is_trashed in held.items() if not is_trashed}
        free: list[tuple[Revert, _Timeline]] = []
        blocked: list[tuple[Revert, _Timeline]] = []
        for revert, timeline in sorted(moving, key=lambda pair: pair[0].target.trashed):
            key = path_key(revert.target.path)
            is_blocked = key in taken or (revert.target.trashed and key in held)
            (blocked if is_blocked else free).append((revert, timeline))
            taken.add(key)
        if not blocked:
            break
        moving = free
        for revert, timeline in blocked:
            _stay(undo, revert, timeline, staying)
    for key in sorted(held.keys() & {path_key(revert.target.path) for revert, _ in moving}):
        undo.warnings.append(f"The document in the trash at {holders[key].path} gets a number, to make room.")
    return [revert for revert, _ in moving]


def _paths_left_meanwhile(undo: Undo) -> set[str]:
    """Find the keys of the paths that were taken in the preview, by documents that have changed since."""
    changed = newer_items(undo, StoreId.DOCUMENTS).order_by().values("subject")
    known = undo.access.without_folder_limit().query(ChangeItem).filter(pk__lte=undo.as_of)
    last = (
        known.filter(store=StoreId.DOCUMENTS, subject__in=changed).values("subject").annotate(id_=Max("pk"))
    )
    return {path_key(item.path) for item in known.filter(pk__in=last.values("id_"), trashed=False)}


def _stay(undo: Undo, revert: Revert, timeline: _Timeline, staying: list[Revert]) -> None:
    if not revert.target.trashed:
        undo.skipped[revert.key] = _path_is_taken(timeline.current.path, revert)
    elif described := timeline.describe(
        timeline.current, at := replace(revert.target, path=timeline.current.path)
    ):
        revert.target, revert.label, (revert.action, revert.diff) = at, timeline.label(at), described
        staying.append(revert)


def _path_is_taken(path: str, revert: Revert) -> Skip:
    return Skip(path, f"Another document has taken its earlier path, {revert.target.path}.")


def _action(revert: Revert) -> Action:
    return Action.DELETED if revert.action == Action.DELETED else Action.RESTORED
