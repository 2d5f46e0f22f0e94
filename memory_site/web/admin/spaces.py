"""Spaces in the admin."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest

from memory_site.web.admin.deeds import DELETE, FOR_GOOD, Deed
from memory_site.web.admin.forms import RecordForm
from memory_site.web.admin.history import ledger_items
from memory_site.web.admin.kinds import Link, list_link
from memory_site.web.admin.records import RecordAdmin
from memory_site.web.frame.visits import Visit
from operations.access.spaces import create_space, delete_space, read_space_deletion, rename_space
from operations.core.operation import run
from operations.core.together import Calls
from spaces.access import user_access
from spaces.models import Space
from spaces.tenancy import DEFAULT_SPACE
from spaces.users import get_owner


class SpaceForm(RecordForm):
    space_name = None  # type: ignore[assignment]
    name = forms.CharField(help_text="Letters, digits, dots, hyphens and underscores.")


def _fate(space: Space) -> str:
    holds = run(read_space_deletion, user_access(get_owner(), space)).summary
    return f"The space {space} is destroyed, with its trash and history. It holds {holds}."


class SpaceAdmin(RecordAdmin):
    record_model = Space
    record_form = SpaceForm
    is_in_ledger = False
    deeds = (
        Deed(
            name=DELETE,
            label="Destroy the space",
            applies=lambda space: space.name != DEFAULT_SPACE,
            perform=lambda calls, space: calls.run(delete_space, name=space.name),
            fate=_fate,
            done="Destroyed {}.",
            why_not="needed by every command without --space",
            warning=FOR_GOOD,
            to_type=str,
            is_for_many=False,
        ),
    )
    history_note = "These are the changes to what the space holds. Its former names are not recorded."

    list_display = ("name", "created_at")
    list_filter = ("created_at",)
    search_fields = ("name",)
    search_help_text = "Searches names."
    ordering = ("pk",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Space]:
        return Space.objects.filter(is_demo=False)

    def space_of(self, space: Space) -> Space:
        return space

    def name_of(self, space: Space) -> str:
        return f"the space {space}"

    def facts(self, visit: Visit, space: Space) -> Mapping[str, object]:
        return {"Space": "", "Created": space.created_at}

    def links(self, visit: Visit, space: Space) -> list[Link]:
        return [
            list_link("Its documents", "documents_document", space__id__exact=space.pk),
            list_link("Its members", "spaces_member", space__id__exact=space.pk),
            list_link("Its tokens", "spaces_token", actor__space__id__exact=space.pk),
            Link("Open it", visit.url("home")),
        ]

    def why_read_only(self, space: Space) -> str:
        reason = "It cannot be renamed or destroyed, as MEMORY_API_KEY and commands without --space use it."
        return reason if space.name == DEFAULT_SPACE else ""

    def values_of(self, space: Space) -> dict[str, Any]:
        return {"name": space.name}

    def add(self, calls: Calls, values: dict[str, Any]) -> Space:
        return Space.objects.get(pk=calls.run(create_space, **values).id)

    def change(self, calls: Calls, space: Space, changes: dict[str, Any]) -> Space:
        return Space.objects.get(pk=calls.run(rename_space, **changes).id)

    def history(self, space: Space) -> QuerySet[Any]:
        return ledger_items().filter(space=space)
