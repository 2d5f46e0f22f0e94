"""Projects in the admin. They have no table, so their list comes from the operation that counts them."""

from collections.abc import Mapping
from typing import Any, cast

from django import forms
from django.contrib.admin.views.main import ChangeList
from django.core.paginator import Paginator
from django.db import models
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from attachments.models import Attachment
from base.errors import Conflict
from base.paths import fold
from base.projects import project_folder
from base.text import counted
from journal.models import Entry
from ledger.models import StoreId
from memory_site.web.admin.deeds import DELETE, Deed
from memory_site.web.admin.filters import by_space
from memory_site.web.admin.forms import RecordForm
from memory_site.web.admin.history import ledger_items
from memory_site.web.admin.kinds import ADMIN_ONLY, Link, list_link
from memory_site.web.admin.records import RecordAdmin
from memory_site.web.frame.visits import Visit
from operations.core.together import Calls
from operations.projects import naming
from operations.projects.deleting import delete_project
from operations.projects.listing import list_projects
from operations.projects.merging import merge
from projects.models import Identity
from spaces.access import Access
from spaces.models import Space

_SPACES = Space.objects.filter(is_demo=False).order_by("pk")


class Project(models.Model):
    """One row of the list. It is never stored."""

    id = models.TextField(primary_key=True)  # Its space's id, a hyphen and its name.
    name = models.TextField()
    space_name = models.TextField("space")
    documents = models.IntegerField()
    entries = models.IntegerField()
    sessions = models.IntegerField()
    updated_at = models.DateTimeField()

    space: Space

    class Meta:
        managed, apps, app_label = False, ADMIN_ONLY, "projects"

    def __str__(self) -> str:
        return f"the project {self.name}"


def _projects_in(access: Access) -> dict[str, Project]:
    found = {}
    for one in Calls(access).run(list_projects).projects:
        found[one.name] = Project(
            id=f"{access.space.pk}-{one.name}", space_name=access.space.name, **dict(one)
        )
        found[one.name].space = access.space
    return found


class ProjectList(ChangeList):
    """Django's list, over rows that are filtered and searched in Python."""

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> Any:
        self.filter_specs, self.has_filters, _, _, self.has_active_filters = self.get_filters(request)
        self.clear_all_filters_qs = self.get_query_string(remove=list(self.get_filters_params()))
        chosen, kind = self.params.get("space__id__exact"), cast(RecordAdmin, self.model_admin)
        return [
            project
            for space in _SPACES.all()
            if chosen in (None, str(space.pk))
            for project in _projects_in(kind.visit(request, space).access).values()
            if all(word in project.name for word in fold(self.query).split())
        ]

    def get_results(self, request: HttpRequest) -> None:
        self.paginator = Paginator(self.queryset, self.list_per_page)
        page = self.paginator.get_page(self.page_num)
        self.page_num, self.result_list, self.result_count = page.number, list(page), self.paginator.count
        self.multi_page, self.full_result_count = page.has_other_pages(), None
        self.can_show_all = self.show_all = self.show_full_result_count = self.show_admin_actions = False


class ProjectForm(RecordForm):
    only_for_adding = ("remote", "folder")
    only_for_changing = ("name",)

    name = forms.CharField(help_text="If another project has the new name, the two are merged.")
    remote = forms.CharField(
        label="Git remote",
        required=False,
        help_text="Like git@github.com:acme/shop.git. It names the project.",
    )
    folder = forms.CharField(required=False, help_text="Or the folder of the work, like /home/me/shop.")


def _fate(project: Project) -> str:
    files = Attachment.objects.filter(space=project.space, project=project.name, trashed=False).count()
    entries = counted(project.entries, "entry", "entries")
    return (
        f"Everything in the project {project.name} goes to the trash: "
        f"{counted(project.documents, 'document')}, {counted(files, 'attachment')}, {entries}, "
        f"{counted(project.sessions, 'session')} and any current task. Its remotes and folders are "
        "forgotten, until an agent works in one again. Undo takes all of it back."
    )


class ProjectAdmin(RecordAdmin):
    record_model = Project
    record_form = ProjectForm
    deeds = (
        Deed(
            name=DELETE,
            label="Delete the project",
            applies=lambda project: True,
            perform=lambda calls, project: calls.run(delete_project, name=project.name),
            fate=_fate,
            done="Deleted {}.",
            asks=True,
            is_for_many=False,
        ),
    )

    list_display = ("name", "space_name", "documents", "entries", "sessions", "updated_at")
    list_filter = (by_space(),)
    search_fields = ("name",)
    search_help_text = "Searches names."
    sortable_by = ()

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return ProjectList

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Project | None:
        space_id, _, name = object_id.partition("-")
        space = self.row_of(_SPACES, space_id)
        return _projects_in(self.visit(request, space).access).get(name) if space else None

    def facts(self, visit: Visit, project: Project) -> Mapping[str, object]:
        identities = visit.access.query(Identity).filter(live=True, project=project.name).order_by("pk")
        return {
            "Documents": project.documents,
            "Entries": project.entries,
            "Sessions": project.sessions,
            "Updated": project.updated_at,
            "Recognised by": "\n".join(map(str, identities)),
        }

    def links(self, visit: Visit, project: Project) -> list[Link]:
        own = {"space__id__exact": project.space.pk, "project": project.name}
        return [
            list_link("Its documents", "documents_document", **own),
            list_link("Its work log", "journal_logentry", **own),
            list_link("Its sessions", "journal_session", **own),
            Link("Open its page", visit.url("project", project.name)),
        ]

    def values_of(self, project: Project) -> dict[str, Any]:
        return {"name": project.name}

    def add(self, calls: Calls, values: dict[str, Any]) -> Project:
        known = calls.access.query(Identity).count()
        name = calls.run(naming.name, **values).name
        if calls.access.query(Identity).count() == known:
            raise Conflict(f"That is the project {name} already.")
        return _projects_in(calls.access)[name]

    def change(self, calls: Calls, project: Project, changes: dict[str, Any]) -> Project:
        existing = _projects_in(calls.access)
        name = calls.run(merge, old=project.name, new=changes["name"]).name
        if name in existing:
            calls.outcome.warnings.insert(
                0, f"The project {name} existed, so {project.name} was merged into it."
            )
        return _projects_in(calls.access)[name]

    def history(self, project: Project) -> QuerySet[Any]:
        folder, rows = project_folder(project.name), Entry.objects.filter(project=project.name)
        of_entries = Q(store=StoreId.ENTRIES, after__in=rows.filter(space=project.space).values("pk"))
        return ledger_items().filter(
            Q(path=folder) | Q(path__istartswith=f"{folder}/") | of_entries, space=project.space
        )
