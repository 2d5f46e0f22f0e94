"""The page that shows, adds and edits a record.

It stands in for Django's own, which saves rows by itself and reports success whatever an operation did.
"""

from typing import Any

from django.contrib import messages
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from base.errors import Conflict, Refusal
from memory_site.web.admin.forms import Clash, RecordForm
from memory_site.web.admin.kinds import Kind, Link, Secret
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import Visit
from operations.core.replies import Reply
from spaces.tenancy import get_space


def add_page(kind: Kind, request: HttpRequest) -> HttpResponse:
    if not (kind.can_add and kind.record_form):
        raise PermissionDenied
    form = kind.record_form(*_sent(request))
    if form.is_valid():
        visit = kind.visit(request, form.cleaned_data.get("space_name") or get_space())
        try:
            with kind.calls(visit) as calls:
                added = kind.add(calls, form.values)
        except Refusal as refusal:
            form.add_error(None, refusal.message)
        else:
            if isinstance(added, Secret):
                return kind.show(request, "secret", title=f"Added {added.name}", secret=added.text)
            return _saved(kind, visit, added, f"Added {kind.name_of(added)}.", calls.outcome)
    return _form_page(kind, request, form, title=f"Add {kind.opts.verbose_name}")


def change_page(kind: Kind, request: HttpRequest, object_id: str) -> HttpResponse:
    if request.method == "POST" and not kind.has_change_permission(request):
        raise PermissionDenied
    if not (record := kind.get_object(request, unquote(object_id))):
        return _rescue(kind, request) if request.method == "POST" else missing(kind, request)
    visit, form, differences = kind.visit(request, kind.space_of(record)), None, {}
    read_only = kind.why_read_only(record)
    if (
        kind.record_form
        and kind.has_change_permission(request)
        and (request.method == "POST" or not read_only)
    ):
        form = kind.record_form(*_sent(request), initial=kind.values_of(record))
    if form and form.is_valid():
        try:
            return _save(kind, visit, record, form)
        except Refusal as refusal:
            form.add_error(None, refusal.message)
            if isinstance(refusal, Clash):
                form.accept(refusal)
                differences = refusal.differences
    facts = {"Space": visit.access.space.name, **kind.facts(visit, record)}
    return _form_page(
        kind,
        request,
        form,
        record=record,
        space=visit.access.space,
        title=kind.name_of(record),
        read_only="" if form else read_only,
        differences=differences,
        facts=[(label, value) for label, value in facts.items() if value not in (None, "", [])],
        links=[Link("History", kind.address(request, "history", record)), *kind.links(visit, record)],
        deeds=[(one, kind.address(request, one.name, record)) for one in kind.deeds if one.applies(record)],
    )


def missing(kind: Kind, request: HttpRequest) -> HttpResponse:
    messages.warning(request, f"There is no such {kind.opts.verbose_name}, or not any more.")
    return HttpResponseRedirect(kind.address(request, "changelist"))


def _save(kind: Kind, visit: Visit, record: Any, form: RecordForm) -> HttpResponse:
    with kind.calls(visit) as calls:
        # Read again under the lock, so that nothing changes between the comparison and the write.
        if not (record := kind.get_object(visit.request, record.pk)):
            raise Conflict("It has just been removed, so nothing was saved.")
        if reason := kind.why_read_only(record):
            raise Conflict(f"Nothing was saved. {reason}")
        if changes := form.changes_to(kind.values_of(record)):
            record = kind.change(calls, record, changes)
    is_changed = calls.outcome.recorded_as if kind.is_in_ledger else changes
    said = f"Saved {kind.name_of(record)}." if is_changed else "There was nothing to save."
    return _saved(kind, visit, record, said, calls.outcome)


def _saved(kind: Kind, visit: Visit, record: Any, said: str, outcome: Reply) -> HttpResponse:
    announce(visit, said, reply=outcome)
    request = visit.request
    if "_continue" in request.POST:
        return HttpResponseRedirect(kind.address(request, "change", record))
    return HttpResponseRedirect(
        kind.address(request, "add" if "_addanother" in request.POST else "changelist")
    )


def _rescue(kind: Kind, request: HttpRequest) -> HttpResponse:
    """Keep what was typed for a record that is gone, in the form that adds one."""
    if not (kind.can_add and kind.record_form and kind.is_in_ledger):
        return missing(kind, request)
    form = kind.record_form(*_sent(request))
    form.add_error(None, f"This {kind.opts.verbose_name} is gone, so nothing was saved. Save to add it anew.")
    action = kind.address(request, "add")
    return _form_page(kind, request, form, title=f"Add {kind.opts.verbose_name}", action=action)


def _form_page(kind: Kind, request: HttpRequest, form: RecordForm | None, **context: Any) -> HttpResponse:
    status = 400 if form and form.errors else 200
    return kind.show(
        request,
        "record",
        status=status,
        form=form,
        note=kind.form_note,
        keeps_going=kind.has_change_permission(request),
        **context,
    )


def _sent(request: HttpRequest) -> tuple[Any, ...]:
    return (request.POST, request.FILES) if request.method == "POST" else ()
