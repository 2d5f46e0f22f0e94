"""The operation that deletes a whole project. Only the admin offers it."""

from attachments.models import Attachment
from attachments.writing import delete_attachment
from base.batches import batches
from base.errors import NotFound
from documents.links.redirecting import redirecting_once
from documents.lookup import live_documents
from documents.saving import save_changes
from documents.writing import plan_delete
from journal.entries import live_entries, remove_entries
from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Reply
from operations.projects.merging import OneProject
from projects.identities import live_identities, switch_identity
from spaces.access import Access


class DeleteProjectArguments(Arguments):
    name: OneProject


@operation("delete_project", writes=True, example={"name": "shop"})
def delete_project(access: Access, arguments: DeleteProjectArguments) -> Reply:
    """Move a project's documents, attachments, entries and sessions to the trash, and forget which remotes
    and folders lead to it. It is one change, which can be undone."""
    name = arguments.name
    with redirecting_once(access.space):
        for ids in batches(list(live_documents(access).filter(project=name).values_list("pk", flat=True))):
            save_changes(access, [plan_delete(one) for one in live_documents(access).filter(pk__in=ids)])
    for attachment in access.query(Attachment).filter(project=name, trashed=False):
        delete_attachment(access, path=attachment.path)
    entries = live_entries(access).filter(project=name).only("key", "project", "session", "position")
    remove_entries(access, list(entries.order_by("pk")))
    for identity in live_identities(access).filter(project=name):
        switch_identity(access, identity, None)
    if not access.change.id:
        raise NotFound(f"There is no project {name}. `memory project list` shows them.")
    return Reply()
