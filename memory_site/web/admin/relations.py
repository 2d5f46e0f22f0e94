"""The graph's relations in the admin. Entities are documents."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Max, Q, QuerySet
from django.http import HttpRequest

from base.errors import Conflict
from documents.models import Relation
from ledger.models import StoreId
from memory_site.web.admin.deeds import through_the_trash, trash_deeds
from memory_site.web.admin.filters import by_space, by_state, by_value
from memory_site.web.admin.forms import RecordForm
from memory_site.web.admin.history import ledger_items
from memory_site.web.admin.kinds import IN_THE_TRASH, Link
from memory_site.web.admin.records import RecordAdmin
from memory_site.web.frame.visits import Visit
from operations.core.together import Calls
from operations.graph.updating import create_relations, graph_update
from operations.ledger.trash import newest_rows


class RelationForm(RecordForm):
    source = forms.CharField(label="From")
    type = forms.CharField(label="Relation", help_text="Like: depends on")
    target = forms.CharField(label="To")


def _given(values: Mapping[str, Any]) -> list[dict[str, str]]:
    return [{"from": values["source"], "to": values["target"], "relationType": values["type"]}]


def _delete(calls: Calls, relation: Relation) -> None:
    calls.run(graph_update, delete_relations=_given(vars(relation)))


def _is_in_the_trash(relation: Relation) -> bool:
    return relation.deleted_at is not None and relation.waits_for_id is None


_DELETE, *_OF_THE_TRASH = trash_deeds(
    is_trashed=_is_in_the_trash,
    delete=_delete,
    destroyed=lambda relation: f"{relation} is destroyed, with its earlier names and its history.",
    **through_the_trash(StoreId.RELATIONS, lambda relation: relation.digest),
)


class RelationAdmin(RecordAdmin):
    record_model = Relation
    record_form = RelationForm
    deeds = (
        replace(_DELETE, applies=lambda one: not one.deleted_at, why_not="deleted already"),
        *_OF_THE_TRASH,
    )
    form_note = (
        "A relation is known by these three. Changing one adds a new relation, and trashes the old one."
    )

    list_display = ("source", "type", "target", "space", "state", "creator", "created_at")
    list_filter = (
        by_space(),
        by_state(
            live=Q(deleted_at=None),
            in_the_trash=Q(deleted_at__isnull=False, waits_for=None),
            gone_with_its_entity=Q(deleted_at__isnull=False, waits_for__isnull=False),
        ),
        by_value("type", "type"),
        "created_at",
    )
    search_fields = ("source", "type", "target")
    search_help_text = "Searches both ends and the type."
    ordering = ("-pk",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Relation]:
        """Select one row for each relation. A restore, a renaming or making it again starts another."""
        last_made = Relation.objects.values("space", "digest").annotate(last=Max("pk")).values("last")
        rows = newest_rows(Relation.objects.all()).filter(Q(deleted_at=None) | Q(pk__in=last_made))
        return rows.filter(space__is_demo=False).select_related("space", "created_by")

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Relation | None:
        """Follow any row of a relation to its newest, so that an open form or a bookmark still finds it."""
        if not (row := self.row_of(Relation.objects.all(), object_id)):
            return None
        same = Q(pk=row.lineage) | Q(origin=row.lineage) | Q(digest=row.digest)
        return self.get_queryset(request).filter(same, space=row.space_id).order_by("pk").last()

    def name_of(self, relation: Relation) -> str:
        return super().name_of(f"the relation {relation}")

    @admin.display(ordering="deleted_at")
    def state(self, relation: Relation) -> str:
        if not relation.deleted_at:
            return "Live"
        return "In the trash" if _is_in_the_trash(relation) else "Gone with its entity"

    @admin.display(description="Created by")
    def creator(self, relation: Relation) -> str:
        return relation.shown_creator

    def facts(self, visit: Visit, relation: Relation) -> Mapping[str, object]:
        return {
            "Created by": relation.shown_creator,
            "Created": relation.created_at,
            "Deleted by": relation.shown_deleter,
            "Deleted": relation.deleted_at,
        }

    def links(self, visit: Visit, relation: Relation) -> list[Link]:
        return (
            []
            if relation.deleted_at
            else [Link("Open in the graph", visit.url("graph_node", name=relation.source))]
        )

    def why_read_only(self, relation: Relation) -> str:
        if relation.deleted_at and relation.waits_for_id:
            return "It went with its entity, and comes back when that is restored."
        return IN_THE_TRASH if relation.deleted_at else ""

    def values_of(self, relation: Relation) -> dict[str, Any]:
        return {"source": relation.source, "type": relation.type, "target": relation.target}

    def add(self, calls: Calls, values: dict[str, Any]) -> Relation:
        if not (created := calls.run(create_relations, relations=_given(values)).relations):
            raise Conflict("That relation exists already.")
        return calls.access.query(Relation).get(deleted_at=None, **dict(created[0]))

    def change(self, calls: Calls, relation: Relation, changes: dict[str, Any]) -> Relation:
        _delete(calls, relation)
        return self.add(calls, self.values_of(relation) | changes)

    def history(self, relation: Relation) -> QuerySet[Any]:
        lineage = Q(pk=relation.lineage) | Q(origin=relation.lineage)
        digests = Relation.objects.filter(lineage, space=relation.space_id).values("digest")
        return ledger_items().filter(space=relation.space_id, store=StoreId.RELATIONS, subject__in=digests)
