"""The list of projects: every name that a document, an entry or an identity has."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from django.db.models import Count, Max, Q
from pydantic import Field

from documents.lookup import live_documents
from documents.models import IS_TASK
from journal.entries import readable_entries
from journal.models import EntryKind
from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from projects.identities import live_identities
from spaces.access import Access


class ListedProject(Part):
    name: str
    documents: int = 0
    entries: int = Field(0, description="Entries of the work log, and lasting memories")
    sessions: int = Field(0, description="Conversations")
    updated_at: datetime = Field(description="Its newest document or entry, or else when it was named")


class ProjectsReply(Reply):
    projects: list[ListedProject]


@operation("projects", project_aware=True)
def list_projects(access: Access, arguments: Arguments) -> ProjectsReply:
    """The projects by name, with how much each holds. A project token is told only of its own."""
    is_turn = Q(kind=EntryKind.TURN)
    wanted = Q(project=access.project) if access.project else ~Q(project="")
    documents = live_documents(access).filter(wanted).values("project")
    entries = readable_entries(access).filter(wanted).values("project")
    counted: list[Any] = [
        *documents.annotate(documents=Count("pk", filter=~IS_TASK), newest=Max("updated_at")),
        *entries.annotate(
            entries=Count("pk", filter=~is_turn),
            sessions=Count("session", filter=is_turn, distinct=True),
            newest=Max("at"),
        ),
    ]
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in sorted(counted, key=lambda row: row["newest"]):
        found[row["project"]] |= row
    for row in live_identities(access).filter(wanted).values("project").annotate(newest=Max("created_at")):
        found.setdefault(row["project"], dict(row))
    return ProjectsReply(
        projects=[
            ListedProject(name=name, updated_at=row["newest"], **row) for name, row in sorted(found.items())
        ]
    )


class NamesReply(Reply):
    names: list[str]


@operation("project_names")
def list_project_names(access: Access, arguments: Arguments) -> NamesReply:
    """Only the names of the projects, which takes far less time than counting what they hold."""
    holders = (live_documents(access), readable_entries(access), live_identities(access))
    names = {name for rows in holders for name in rows.values_list("project", flat=True).distinct()}
    return NamesReply(names=sorted(names - {""}))
