"""Documents in the admin."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse

from base.errors import Conflict
from base.paths import path_key
from documents.markdown.line_endings import BOM, as_stored
from documents.models import Document
from ledger.models import StoreId
from memory_site.web.admin.deeds import through_the_trash, trash_deeds
from memory_site.web.admin.filters import by_space, by_state, by_value
from memory_site.web.admin.forms import LinesField, RecordForm, text_area
from memory_site.web.admin.history import Event, version_event, versions_of
from memory_site.web.admin.kinds import IN_THE_TRASH, Link
from memory_site.web.admin.records import RecordAdmin
from memory_site.web.documents.editor import REPLACES_TRASHED
from memory_site.web.frame.visits import Visit
from operations.core.together import Calls
from operations.documents import writing
from search.models import Shelf

_GIVEN = ("title", "tags", "type", "metadata", "supersedes")


class DocumentForm(RecordForm):
    new_path = forms.CharField(label="Path")
    text = text_area(label="Content", rows=22, required=True)
    title = forms.CharField(
        required=False, help_text="If this or a field below is blank, it follows the content."
    )
    type = forms.CharField(required=False)
    tags = LinesField()
    metadata = forms.JSONField(
        required=False, widget=forms.Textarea({"rows": 2}), help_text='Like {"status": "open"}.'
    )
    supersedes = LinesField()


def _given_in(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: values[name] for name in _GIVEN if values.get(name)}


class DocumentAdmin(RecordAdmin):
    record_model = Document
    record_form = DocumentForm
    deeds = trash_deeds(
        is_trashed=lambda document: document.trashed,
        delete=lambda calls, document: calls.run(writing.delete, path=document.path),
        destroyed=lambda one: f"{one} is destroyed, with its whole history up to version {one.version}.",
        **through_the_trash(StoreId.DOCUMENTS, lambda document: document.pk),
    )
    form_note = "Saving makes a new version, and a new path moves the document."

    list_display = ("path", "title", "space", "state", "version", "updated_by", "updated_at")
    list_filter = (
        by_space(),
        by_state(live=Q(shelf=Shelf.DOCUMENTS), in_the_trash=Q(shelf=Shelf.TRASH)),
        "kind",
        by_value("project", "project"),
        by_value("last writer", "updated_by"),
        "updated_at",
    )
    search_fields = ("path", "title", "content")
    search_help_text = "Searches paths, titles and content."
    ordering = ("space", "key")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Document]:
        return Document.objects.filter(space__is_demo=False).select_related("space").defer("content")

    @admin.display(ordering="shelf")
    def state(self, document: Document) -> str:
        return "In the trash" if document.trashed else "Live"

    def facts(self, visit: Visit, document: Document) -> Mapping[str, object]:
        return {
            "Title": document.title,
            "Tags": ", ".join(document.tags),
            "Version": document.version,
            "Last written by": document.updated_by,
            "Updated": document.updated_at,
            "Created": document.created_at,
            "Content": document.content if document.trashed else "",
        }

    def links(self, visit: Visit, document: Document) -> list[Link]:
        return [Link("Open its page", visit.url("document", document.path))]

    def why_read_only(self, document: Document) -> str:
        return IN_THE_TRASH if document.trashed else ""

    def values_of(self, document: Document) -> dict[str, Any]:
        text = document.content.removeprefix(BOM)
        return {"new_path": document.path, "text": text, **document.given}

    def add(self, calls: Calls, values: dict[str, Any]) -> Document:
        path, content = values["new_path"], as_stored(values["text"], like="")
        try:
            saved = calls.run(
                writing.write, path=path, content=content, expected_version=0, **_given_in(values)
            )
        except Conflict as conflict:
            if "currentVersion" not in conflict.details:
                raise
            raise Conflict(f"{path} exists already. Choose another path.") from None
        if saved.version > 1:
            calls.outcome.warnings.append(REPLACES_TRASHED)
        return calls.access.query(Document).get(key=path_key(saved.path))

    def change(self, calls: Calls, document: Document, changes: dict[str, Any]) -> Document:
        if changes.keys() - {"new_path"}:
            # What is not passed is kept, and then follows an edit of the tags in the text.
            calls.run(
                writing.write,
                path=document.path,
                content=as_stored(changes["text"], like=document.content)
                if "text" in changes
                else document.content,
                derive=[name for name in _GIVEN if name in changes],
                **_given_in(changes),
            )
        if "new_path" in changes:
            calls.run(writing.edit, path=document.path, operation="move", to=changes["new_path"])
        return calls.access.query(Document).get(pk=document.pk)

    def history(self, document: Document) -> QuerySet[Any]:
        return versions_of(document, StoreId.DOCUMENTS).defer("reversal")

    def events(self, visit: Visit, versions: Iterable[Any]) -> list[Event]:
        return [
            version_event(one, reverse("admin:documents_version_change", args=[one.pk])) for one in versions
        ]
