"""Puts the admin's pages for a kind of record at Django's addresses, and its deeds among a list's actions."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path

from memory_site.web.admin.acting import MOST_AT_ONCE, act
from memory_site.web.admin.deeds import DELETE, Deed
from memory_site.web.admin.editing import add_page, change_page, missing
from memory_site.web.admin.kinds import Kind

_EVENTS_ON_A_PAGE = 50


class RecordAdmin(Kind):
    """The base class of every kind. `Kind` lists what a subclass provides."""

    change_list_template = "admin/records.html"

    def get_urls(self) -> list[URLPattern]:
        own = [
            path(
                f"<path:object_id>/{deed.name}/",
                self.admin_site.admin_view(self._deed_view),
                {"name": deed.name},
                name=f"{self.opts.app_label}_{self.opts.model_name}_{deed.name}",
            )
            for deed in self.deeds
            if deed.name != DELETE
        ]
        return own + super().get_urls()

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": str(self.opts.verbose_name_plural).capitalize()})

    def add_view(self, request: HttpRequest, *_: Any, **__: Any) -> HttpResponse:
        return add_page(self, request)

    def change_view(self, request: HttpRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        return change_page(self, request, object_id)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        return self._deed_view(request, object_id, DELETE)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        if not (record := self.get_object(request, unquote(object_id))):
            return missing(self, request)
        page = Paginator(self.history(record), _EVENTS_ON_A_PAGE).get_page(request.GET.get("p"))
        events = self.events(self.visit(request, self.space_of(record)), page)
        return self.show(
            request,
            "history",
            record=record,
            title="History",
            page=page,
            events=events,
            note=self.history_note,
        )

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        names = {
            "delete_selected" if deed.name == DELETE else deed.name: deed
            for deed in self.deeds
            if deed.is_for_many
        }
        return {name: (partial(_act_on_list, deed), name, deed.label) for name, deed in names.items()}

    def _deed_view(self, request: HttpRequest, object_id: str, name: str) -> HttpResponse:
        if not (deed := next((one for one in self.deeds if one.name == name), None)):
            raise PermissionDenied
        if not (record := self.get_object(request, unquote(object_id))):
            return missing(self, request)
        return act(self, deed, request, [record], back=self.address(request, "changelist"))


def _act_on_list(deed: Deed, kind: Kind, request: HttpRequest, ticked: QuerySet[Any]) -> HttpResponse:
    records = list(ticked[: MOST_AT_ONCE + 1])
    gone = len(set(request.POST.getlist(ACTION_CHECKBOX_NAME))) - len(records)
    if gone > 0 and len(records) <= MOST_AT_ONCE:
        messages.warning(request, f"Left out {gone} that had changed or gone since the list was shown.")
    return act(kind, deed, request, records, back=request.get_full_path())
