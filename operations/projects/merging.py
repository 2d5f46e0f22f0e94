"""Merging one project into another, which is also how a project is renamed."""

from typing import Annotated

from pydantic import AfterValidator, Field

from attachments.folders import move_folder
from base.batches import batches
from base.errors import InvalidArgument, NotFound
from base.paths import clean_path, drop_extension, join, path_key
from base.projects import PREFERENCES, clean_project, project_folder
from base.text import numbered_names
from documents.links.redirecting import redirecting_once
from documents.lookup import find_document
from documents.models import Document
from documents.saving import save_changes
from documents.writing import move_aside, place_where_free, plan_move
from journal.entries import add_entries, in_batches, live_entries, snapshot_of
from journal.models import Entry
from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from projects.identities import move_identities
from spaces.access import Access
from spaces.tokens import list_tokens

_SHOWN_CLASHES = 10
_RELINK = "Notes link to a renamed attachment by its old name, which is now the other file. Change them."

OneProject = Annotated[str, AfterValidator(clean_project)]


class MergeArguments(Arguments):
    old: OneProject = Field(description="The project that goes")
    new: OneProject = Field(description="The project that gets everything. It need not exist yet")


class Clash(Part):
    path: str = Field(description="The path that both projects had. It keeps what the new project had")
    kept_at: str = Field(description="Where the old project's document or attachment is now")


class MergeReply(Reply):
    name: str
    documents: int = Field(description="With those in the trash")
    attachments: int = Field(description="With those in the trash")
    entries: int = Field(description="With the turns of conversations")
    identities: int = Field(description="The remotes and folders that now lead to the new project")
    clashes: list[Clash]
    change_id: int | None = Field(description="For /api/undo")


@operation("merge_projects", writes=True, example={"old": "shop", "new": "store"})
def merge(access: Access, arguments: MergeArguments) -> MergeReply:
    """Move a project's documents, attachments, entries and identities to another name, as one change that
    can be undone. Where both projects have something at one path, both are kept."""
    old, new = arguments.old, arguments.new
    if old == new:
        raise InvalidArgument(f"Both names are {new}. Give another name to merge it into.")
    with redirecting_once(access.space):
        documents, clashes = _move_documents(access, old, new)
    files = move_folder(access, folder=project_folder(old), to=project_folder(new))
    clashes += [Clash(path=path, kept_at=kept_at) for path, kept_at in files.renamed.items()]
    entries = _move_entries(access, old, new)
    identities = move_identities(access, old=old, new=new)
    if not (documents or files.attachments or entries or identities):
        raise NotFound(f"There is no project {old}. `memory project list` shows them.")
    return MergeReply(
        name=new,
        documents=documents,
        attachments=files.attachments,
        entries=entries,
        identities=identities,
        clashes=clashes,
        change_id=access.change.id,
        warnings=_clash_warnings(clashes)
        + [_RELINK] * bool(files.renamed)
        + _token_warnings(access, old, new),
    )


def _move_documents(access: Access, old: str, new: str) -> tuple[int, list[Clash]]:
    ids = list(access.query(Document).filter(project=old).order_by("key").values_list("pk", flat=True))
    clashing: list[int] = []
    for batch in batches(ids):
        documents = list(access.query(Document).filter(pk__in=batch).order_by("key"))
        moved = place_where_free(access, [plan_move(one, _path_in(new, one)) for one in documents])
        clashing += set(batch).difference(moved)
    # These come last, so that the names that they get cannot be in the way of another document.
    clashes = [_settle(access, access.query(Document).get(pk=pk), old, new) for pk in sorted(clashing)]
    return len(ids), [clash for clash in clashes if clash]


def _settle(access: Access, document: Document, old: str, new: str) -> Clash | None:
    """Move a document whose path is taken in the new project. Only a holder in the trash gives way."""
    path = _path_in(new, document)
    holder = find_document(access, path)
    if holder and holder.trashed and not document.trashed:
        move_aside(access, holder)
        save_changes(access, [plan_move(document, path)])
        return None
    # Preferences are known by their place, so these go into the folder of that name and stay preferences.
    is_preferences = path_key(path) == path_key(project_folder(new) + PREFERENCES)
    suffix = f"/from {old}" if is_preferences else f" (from {old})"
    beside = numbered_names(drop_extension(path) + suffix)
    kept_at = clean_path(next(name for name in beside if not find_document(access, name)))
    save_changes(access, [plan_move(document, kept_at)])
    return None if document.trashed else Clash(path=path, kept_at=kept_at)


def _path_in(project: str, document: Document) -> str:
    return clean_path(join(project_folder(project), document.path.split("/", 3)[3]))


def _move_entries(access: Access, old: str, new: str) -> int:
    """Replace the entries in the order in which they were added, which decides among those of one time."""
    moved = 0
    for rows in batches(in_batches(live_entries(access).filter(project=old).order_by("pk"))):
        copies = [Entry(**snapshot_of(row) | {"project": new}, row_digest=row.row_digest) for row in rows]
        add_entries(access, copies, replacing=rows)
        moved += len(rows)
    return moved


def _clash_warnings(clashes: list[Clash]) -> list[str]:
    warnings = [f"{c.path} existed, so the other is now at {c.kept_at}." for c in clashes[:_SHOWN_CLASHES]]
    more = len(clashes) - len(warnings)
    return warnings + ([f"{more:,} more paths existed, and were treated likewise."] if more else [])


def _token_warnings(access: Access, old: str, new: str) -> list[str]:
    """Tokens stay as they are, since anyone who may write can merge, and must not widen a token by it."""
    if not list_tokens(access.space).filter(project=old).exists():
        return []
    return [
        f"The tokens for {old} do not reach {new}. "
        f"Replace them with `memory token create NAME --project {new}`."
    ]
