"""Attachments in the admin."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat

from attachments.models import Attachment
from base.errors import Conflict
from ledger.models import StoreId
from memory_site.web.admin.deeds import through_the_trash, trash_deeds
from memory_site.web.admin.filters import by_space, by_state, by_value
from memory_site.web.admin.forms import RecordForm
from memory_site.web.admin.history import Event, version_event, versions_of
from memory_site.web.admin.kinds import IN_THE_TRASH, Link
from memory_site.web.admin.records import RecordAdmin
from memory_site.web.frame.visits import Visit
from operations.attachments import writing
from operations.core.together import Calls


class AttachmentForm(RecordForm):
    only_for_adding = ("file",)
    only_for_changing = ("new_file",)

    path = forms.CharField(help_text="Like /projects/shop/plan.png.")
    file = forms.FileField(allow_empty_file=True)
    new_file = forms.FileField(
        allow_empty_file=True,
        required=False,
        help_text="It becomes the newest version. Earlier ones are kept.",
    )


class AttachmentAdmin(RecordAdmin):
    record_model = Attachment
    record_form = AttachmentForm
    deeds = trash_deeds(
        is_trashed=lambda attachment: attachment.trashed,
        delete=lambda calls, attachment: calls.run(writing.delete, path=attachment.path),
        destroyed=lambda one: f"{one} is destroyed, with its whole history up to version {one.version}.",
        **through_the_trash(StoreId.ATTACHMENTS, lambda attachment: attachment.pk),
    )
    form_note = "A new path moves the attachment. The notes that refer to it stay as they are."

    list_display = ("path", "shown_size", "space", "state", "version", "updated_by", "updated_at")
    list_filter = (
        by_space(),
        by_state(live=Q(trashed=False), in_the_trash=Q(trashed=True)),
        by_value("project", "project"),
        by_value("last writer", "updated_by"),
        "updated_at",
    )
    search_fields = ("path", "=digest")
    search_help_text = "Searches paths, or finds a SHA-256 digest."
    ordering = ("space", "key")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Attachment]:
        return Attachment.objects.filter(space__is_demo=False).select_related("space")

    @admin.display(description="Size", ordering="size")
    def shown_size(self, attachment: Attachment) -> str:
        return filesizeformat(attachment.size)

    @admin.display(ordering="trashed")
    def state(self, attachment: Attachment) -> str:
        return "In the trash" if attachment.trashed else "Live"

    def facts(self, visit: Visit, attachment: Attachment) -> Mapping[str, object]:
        return {
            "Size": self.shown_size(attachment),
            "SHA-256": attachment.digest,
            "Version": attachment.version,
            "Last written by": attachment.updated_by,
            "Updated": attachment.updated_at,
        }

    def links(self, visit: Visit, attachment: Attachment) -> list[Link]:
        return [Link("Open its page", visit.url("attachment", attachment.path))]

    def why_read_only(self, attachment: Attachment) -> str:
        return IN_THE_TRASH if attachment.trashed else ""

    def values_of(self, attachment: Attachment) -> dict[str, Any]:
        stored = f"version {attachment.version} by {attachment.updated_by}"
        return {"path": attachment.path, "new_file": stored}

    def add(self, calls: Calls, values: dict[str, Any]) -> Attachment:
        try:
            saved = calls.run(
                writing.save, path=values["path"], content=values["file"].read(), expected_digest=""
            )
        except Conflict as conflict:
            if "currentDigest" not in conflict.details:
                raise
            raise Conflict(f"{values['path']} exists already. Choose another path.") from None
        return calls.access.query(Attachment).get(pk=saved.id)

    def change(self, calls: Calls, attachment: Attachment, changes: dict[str, Any]) -> Attachment:
        if "new_file" in changes:
            calls.run(writing.save, path=attachment.path, content=changes["new_file"].read())
        if "path" in changes:
            calls.run(writing.move, path=attachment.path, to=changes["path"])
        return calls.access.query(Attachment).get(pk=attachment.pk)

    def history(self, attachment: Attachment) -> QuerySet[Any]:
        return versions_of(attachment, StoreId.ATTACHMENTS)

    def events(self, visit: Visit, versions: Iterable[Any]) -> list[Event]:
        return [
            version_event(one, visit.url("attachment", one.attachment.path, version=one.number))
            for one in versions
        ]
