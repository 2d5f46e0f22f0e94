"""Writes, edits, moves, deletes, restores and purges one document. Callers hold `writing(access.space)`."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from django.utils import timezone

from base.errors import Conflict, InvalidArgument, Refusal
from base.limits import MAX_DOCUMENT_BYTES, MAX_PATH_CHARACTERS
from base.metadata import clean_tags
from base.paths import drop_extension, fold, path_key
from base.text import numbered_names
from documents.given import given_after_edit
from documents.graph.following import forget_entity
from documents.history.reversals import Revision, current_revision, differs
from documents.history.versions import revision_at
from documents.links.redirecting import release_links
from documents.lookup import find_document, find_documents, find_live_document, get_document
from documents.markdown.edits import append
from documents.markdown.structure import keeping_structures, read_structure
from documents.models import Action, Document, SeenFile, Version
from documents.saving import PlannedVersion, Saved, save_change, save_changes
from documents.superseding.updating import forget_supersessions
from ledger.models import StoreId
from ledger.recording import record_purge
from search.indexing import index
from search.models import Shelf
from spaces.access import Access


def write_document(
    access: Access,
    *,
    path: str,
    content: str,
    given: Mapping[str, Any] | None = None,
    derive: Collection[str] = (),
    source: str = "",
    appending: bool = False,
    expected_version: int | None = None,
) -> Saved:
    """Create a document, replace its content or append to it.

    `given` sets the title, tags, type or metadata, and `derive` names those that follow the content again.
    """
    access.require_write(path)
    require_text(content, path=path)
    document = find_document(access, path)
    require_version(document, expected_version, path=path)
    if appending and document and not document.trashed:
        content = append(document.content, content)
    change = plan_write(document, path=path, content=content, given=given, derive=derive, source=source)
    return save_change(access, change)


def plan_write(
    document: Document | None,
    *,
    path: str,
    content: str,
    given: Mapping[str, Any] | None = None,
    derive: Collection[str] = (),
    source: str = "",
) -> PlannedVersion:
    """Plan a write to a path. A document in the trash there keeps its history, but not its given fields."""
    live = document if document and not document.trashed else None
    earlier = given_after_edit(current_revision(live), content) if live else {}
    kept = {name: value for name, value in earlier.items() if name not in derive}
    revision = Revision(path=live.path if live else path, content=content, given=_updated(kept, given))
    return PlannedVersion(document, revision, Action.UPDATED if live else Action.CREATED, source)


def edit_document(
    access: Access,
    *,
    path: str,
    edit: Callable[[str], str],
    given: Mapping[str, Any] | None = None,
    expected_version: int | None = None,
) -> Saved:
    document = _get_for_change(access, path, expected_version)
    content = edit(document.content)
    require_text(content, path=path)
    return save_change(access, plan_write(document, path=path, content=content, given=given))


@contextmanager
def parsed_ahead(foresee: Callable[[], str | None]) -> Iterator[None]:
    """Parse the text that a change will most likely give. Enter this before taking the write lock.

    The change itself then finds the text parsed, unless another writer has got in between.
    """
    with keeping_structures():
        with suppress(Refusal):  # The change itself will say so.
            if (content := foresee()) and len(content) <= MAX_DOCUMENT_BYTES:
                read_structure(content)
        yield


def edited_text(access: Access, path: str, edit: Callable[[str], str]) -> str | None:
    document = find_live_document(access, path)
    return edit(document.content) if document else None


def set_fields(
    access: Access,
    *,
    path: str,
    given: Mapping[str, Any] | None = None,
    add_tags: Sequence[str] = (),
    remove_tags: Sequence[str] = (),
    expected_version: int | None = None,
) -> Saved:
    """Change a document's fields, such as its title or tags, and leave its text as it is."""
    document = _get_for_change(access, path, expected_version)
    fields = dict(given or {})
    unwanted = set(map(fold, remove_tags))
    tags = [*fields.get("tags", document.tags), *add_tags]
    fields["tags"] = clean_tags([tag for tag in tags if fold(tag) not in unwanted])
    # A field that has the wanted value already is not set, so it goes on following the text.
    present = document.given | vars(document)
    changed = {name: value for name, value in fields.items() if differs(present.get(name), value)}
    return save_change(access, plan_write(document, path=path, content=document.content, given=changed))


def move_document(
    access: Access,
    *,
    path: str,
    to: str,
    given: Mapping[str, Any] | None = None,
    expected_version: int | None = None,
) -> Saved:
    document = _get_for_change(access, path, expected_version)
    moved = replace(current_revision(document), path=to, given=_updated(document.given, given))
    return place_revision(access, document, moved, Action.MOVED)


def plan_move(document: Document, path: str) -> PlannedVersion:
    return PlannedVersion(document, replace(current_revision(document), path=path), Action.MOVED)


def delete_document(access: Access, *, path: str) -> Saved:
    return save_change(access, plan_delete(_get_for_change(access, path)))


def plan_delete(document: Document) -> PlannedVersion:
    return PlannedVersion(document, replace(current_revision(document), trashed=True), Action.DELETED)


def restore_document(access: Access, *, path: str, version: int | None = None) -> Saved:
    """Bring back an earlier version as a new one, so that a restore can be undone too."""
    access.require_write(path)
    document = get_document(access, path, trashed=True)
    revision = revision_at(document, document.version if version is None else version)
    restored = replace(revision, path=document.path, trashed=False)
    return save_change(access, PlannedVersion(document, restored, Action.RESTORED))


def purge_document(access: Access, *, path: str) -> str:
    """Destroy a document and its history. Only the fact that this happened is kept."""
    access.require_write(path)
    access.require_purge()
    document = get_document(access, path, trashed=True)
    # It goes to the trash first, because that resolves the links that led to it again.
    save_change(access, plan_delete(document))
    index.drop(access.space, Shelf.TRASH, [document.pk])
    purge = Version.objects.create(
        space=access.space,
        number=document.version,
        action=Action.PURGED,
        actor=access.actor,
        at=timezone.now(),
        path=document.path,
    )
    SeenFile.objects.filter(document=document).update(text="")
    release_links(access.space, [document.pk])
    forget_supersessions(document)
    forget_entity(access.without_folder_limit(), document)
    record_purge(access, StoreId.DOCUMENTS, {str(document.pk): document.path}, at=purge.at)
    document.delete()
    return document.path


def place_revision(access: Access, document: Document, revision: Revision, action: Action) -> Saved:
    """Save a revision that may have a new path. A document in the trash at that path is moved aside."""
    access.require_write(revision.path)
    occupant = find_document(access, revision.path)
    if occupant is None or occupant.pk == document.pk:
        return save_change(access, PlannedVersion(document, revision, action))
    if not occupant.trashed:
        raise Conflict(f"{occupant.path} exists already. Delete or move it first.", path=revision.path)
    aside = move_aside(access, occupant)
    saved = save_change(access, PlannedVersion(document, revision, action))
    saved.warnings.append(f"The document in the trash at {revision.path} is now at {aside}, still there.")
    return saved


def place_where_free(access: Access, changes: Sequence[PlannedVersion]) -> dict[int, Saved]:
    """Save together the changes whose new paths no document has, and return those by their document's id.

    The others are left for `place_revision`.
    """
    held = find_documents(access, (change.revision.path for change in changes))
    free = [change for change in changes if path_key(change.revision.path) not in held]
    return {saved.document.pk: saved for saved in save_changes(access, free)}


def move_aside(access: Access, document: Document) -> str:
    """Free a document's path by moving it to a numbered one like `plan (2)`, and return the new path."""
    path = next(path for path in numbered_paths(document.path) if not find_document(access, path))
    save_change(access, plan_move(document, path))
    return path


def numbered_paths(path: str) -> Iterator[str]:
    """Yield `plan (2)`, `plan (3)` and so on without end, for a document whose own path is taken."""
    stem = drop_extension(path)[: MAX_PATH_CHARACTERS - len(" (1000000)")]
    return islice(numbered_names(stem), 1, None)


def is_blank(content: str) -> bool:
    return not content.removeprefix("\ufeff").strip()


def require_text(content: str, *, path: str) -> None:
    if is_blank(content):
        raise InvalidArgument("The content is blank. To remove a document, delete it.", path=path)


def require_version(document: Document | None, expected: int | None, *, path: str) -> None:
    """Raise Conflict unless a document is at the expected version. 0 expects none, or one in the trash."""
    current = document.version if document else 0
    if expected in (None, current) or (expected == 0 and document and document.trashed):
        return
    if document is None:
        state = "does not exist (version 0)"
    else:
        state = f"is {'in the trash ' * document.trashed}at version {current}"
    raise Conflict(
        f"{path} {state}, not at version {expected}. Read it again and repeat the change.",
        path=path,
        currentVersion=current,
    )


def _updated(fields: Mapping[str, Any], given: Mapping[str, Any] | None) -> dict[str, Any]:
    """Set some fields. None takes one away."""
    return {name: value for name, value in {**fields, **(given or {})}.items() if value is not None}


def _get_for_change(access: Access, path: str, expected_version: int | None = None) -> Document:
    access.require_write(path)
    document = get_document(access, path)
    require_version(document, expected_version, path=path)
    return document
