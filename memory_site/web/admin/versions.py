"""The versions of documents in the admin. One can be restored, and never edited or deleted by itself."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from django.contrib import admin
from django.db.models import IntegerField, QuerySet, Value
from django.http import HttpRequest
from django.urls import reverse

from documents.models import Version
from memory_site.web.admin.deeds import Deed
from memory_site.web.admin.documents import DocumentAdmin
from memory_site.web.admin.filters import ByTime, by_space, by_value
from memory_site.web.admin.history import Event
from memory_site.web.admin.kinds import Link
from memory_site.web.admin.records import RecordAdmin
from memory_site.web.documents.diffs import word_diff
from memory_site.web.frame.visits import Visit
from operations.documents.history import compare_versions
from operations.documents.writing import restore


def _fate(version: Any) -> str:
    leaves = " It leaves the trash." if version.document.trashed else ""
    return f"{version.document} gets a new version with the content of version {version.number}.{leaves}"


class VersionAdmin(RecordAdmin):
    record_model = Version
    can_add = False
    deeds = (
        Deed(
            name="restore",
            label="Restore this version",
            applies=lambda version: version.document_id is not None,
            perform=lambda calls, one: calls.run(restore, path=one.document.path, version=one.number),
            fate=_fate,
            done="Restored {}.",
            why_not="only the record of a purge",
            is_for_many=False,
        ),
    )

    list_display = ("path", "number", "action", "author", "space", "at")
    list_filter = (by_space(), "action", by_value("actor", "actor__name"), ("at", ByTime))
    search_fields = ("path", "actor__name", "label")
    search_help_text = "Searches paths and actors."
    ordering = ("-pk",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Version]:
        return Version.objects.filter(space__is_demo=False).select_related("actor", "space").defer("reversal")

    @admin.display(description="Actor", ordering="actor__name")
    def author(self, version: Version) -> str:
        return version.shown_actor

    def name_of(self, version: Version) -> str:
        return super().name_of(f"version {version.number} of {version.path}")

    def facts(self, visit: Visit, version: Version) -> Mapping[str, object]:
        facts: dict[str, object] = {"Action": version.action, "Actor": version.shown_actor, "At": version.at}
        if version.document:
            both = visit.run(compare_versions, path=version.document.path, version=version.number)
            difference = word_diff(both.before.content, both.after.content)
            facts["What it changed"] = difference if difference.stretches else ""
            facts["Given fields"] = (
                json.dumps(both.after.given, ensure_ascii=False) if both.after.given else ""
            )
            facts["Content"] = both.after.content
        return facts

    def links(self, visit: Visit, version: Version) -> list[Link]:
        if not version.document_id:
            return []
        return [Link("Its document", reverse("admin:documents_document_change", args=[version.document_id]))]

    def why_read_only(self, version: Version) -> str:
        if not version.document_id:
            return "The document has been destroyed. Only this record of who did it is left."
        return "A version is never edited or deleted by hand. Restoring it makes a new one."

    def history(self, version: Version) -> QuerySet[Any]:
        if version.document:
            return self._documents.history(version.document)
        return (
            Version.objects.filter(pk=version.pk).annotate(change=Value(None, IntegerField())).order_by("pk")
        )

    def events(self, visit: Visit, versions: Iterable[Any]) -> list[Event]:
        return self._documents.events(visit, versions)

    @property
    def _documents(self) -> DocumentAdmin:
        return DocumentAdmin(DocumentAdmin.record_model, self.admin_site)
