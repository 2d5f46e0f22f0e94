"""Creating, listing, renaming and deleting spaces."""

from django.apps import apps
from django.db.models import Model

from attachments.models import Attachment
from base import rows
from base.errors import Conflict, InvalidArgument
from base.text import counted
from documents.models import Document, Relation, StaleDocument
from journal.models import Entry, EntryKind
from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Reply
from operations.core.scrubbing import finish_destroying
from operations.ledger.trash import newest_rows
from search.indexing import index
from spaces import tenancy
from spaces.access import Access
from spaces.grants import list_grants
from spaces.locking import reload_space, writing
from spaces.models import Actor, Member, Space
from spaces.tokens import list_tokens


class Named(Arguments):
    name: str


class SpaceReply(Reply):
    id: int
    name: str


@operation("create_space", only_for="manager", example={"name": "blog"})
def create_space(access: Access, arguments: Named) -> SpaceReply:
    """Create an empty space."""
    return SpaceReply.model_validate(tenancy.create_space(arguments.name))


class SpacesReply(Reply):
    names: list[str]


@operation("list_spaces", only_for="manager")
def list_spaces(access: Access, arguments: Arguments) -> SpacesReply:
    """List every space but the demo's, oldest first."""
    return SpacesReply(names=[space.name for space in tenancy.list_spaces()])


@operation("rename_space", only_for="manager", example={"name": "store"})
def rename_space(access: Access, arguments: Named) -> SpaceReply:
    """Give the space another name. Its tokens, apps and members go on working."""
    former = access.space.name
    reply = SpaceReply.model_validate(tenancy.rename_space(access.space, arguments.name))
    if reply.name != former:
        reply.warnings = [
            f"Change `--space {former}` to `--space {reply.name}` wherever a script or a client's settings "
            "have it. Links to the space's pages have changed too."
        ]
    return reply


def is_permanent(access: Access) -> bool:
    """Say whether renaming and deleting the space would be refused, for a page that offers them."""
    return access.space.name == tenancy.DEFAULT_SPACE


class SpaceContents(Reply):
    name: str
    holds: list[str]  # Such as "3 documents", for each kind of thing that the space has any of.

    @property
    def summary(self) -> str:
        return ", ".join(self.holds) or "nothing"


@operation("read_space_deletion", only_for="manager")
def read_space_deletion(access: Access, arguments: Arguments) -> SpaceContents:
    """Say what deleting the space would destroy. The counts include its trash."""
    tenancy.require_own_space(access.space, to_be="deleted")
    return _contents(access)


class DeleteSpaceArguments(Named):
    holding: str | None = None  # The summary of its contents that the person was shown.


@operation("delete_space", only_for="manager", example={"name": "shop"})
def delete_space(access: Access, arguments: DeleteSpaceArguments) -> SpaceContents:
    """Destroy the space and all that it holds, and say what that was. `name` must be its name, to confirm.

    Its members keep their accounts. Its id is never given to another space.
    """
    with writing(access.space):
        space = reload_space(access.space)
        tenancy.require_own_space(space, to_be="deleted")
        if arguments.name != space.name:
            raise InvalidArgument(f"Nothing was deleted. To confirm, give the space's name: {space.name}")
        reply = _contents(access)
        if arguments.holding not in (None, reply.summary):
            raise Conflict(
                f"Nothing was deleted, because it now holds {reply.summary}. Reload, and look again."
            )
        _destroy(space)
    reply.warnings = finish_destroying()
    return reply


def _contents(access: Access) -> SpaceContents:
    space, entries = access.space, access.query(Entry)
    turns = entries.filter(kind=EntryKind.TURN)
    counts = [
        (access.query(Document), "document", ""),
        (access.query(Attachment), "attachment", ""),
        (newest_rows(access.query(Relation)).filter(space=space).values("digest").distinct(), "relation", ""),
        (entries.filter(kind=EntryKind.LOG).values("key").distinct(), "work log entry", "work log entries"),
        (entries.filter(kind=EntryKind.MEMORY).values("key").distinct(), "memory", "memories"),
        (turns.values("session").distinct(), "session", ""),
        (list_tokens(space), "token", ""),
        (list_grants(space), "connected app", ""),
        (Member.objects.filter(space=space), "membership", ""),
    ]
    holds = [counted(count, noun, plural) for found, noun, plural in counts if (count := found.count())]
    return SpaceContents(name=space.name, holds=holds)


def _destroy(space: Space) -> None:
    """Delete a space's rows table by table. Django's cascade would first load them all."""
    index.clear(space)
    StaleDocument.objects.filter(document__space=space).delete()
    for model in _tables_of_spaces():
        rows.delete(model, "space_id", [space.pk])
    Space.objects.filter(pk=space.pk).delete()  # With its actors, and their tokens, grants and counts.


def _tables_of_spaces() -> list[type[Model]]:
    """List the models whose rows name their space, backwards, so that a row goes before one it refers to."""
    models = reversed(apps.get_models())
    return [model for model in models if hasattr(model, "space_id") and model is not Actor]
