"""What each kind of record says about itself. `records.py` makes the pages from it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple, cast

from django.apps.registry import Apps
from django.contrib import admin
from django.contrib.admin.templatetags.admin_urls import add_preserved_filters
from django.contrib.admin.utils import quote
from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse

from base.text import one_line
from memory_site.web.admin.deeds import Deed
from memory_site.web.admin.forms import RecordForm
from memory_site.web.admin.history import Event, events_of
from memory_site.web.frame.visits import Visit
from operations.core.together import Calls, one_change
from spaces.access import user_access
from spaces.models import Space

# For the models that only give a list its name and address. Migrations and backups do not see them here.
ADMIN_ONLY = Apps()
IN_THE_TRASH = "It is in the trash. Restore it to edit it."
_NAME_CHARACTERS = 120


class Link(NamedTuple):
    text: str
    address: str


class Secret(NamedTuple):
    """What `add` returns for a record whose secret is shown once, and kept nowhere."""

    name: str
    text: str


class Kind(admin.ModelAdmin):  # type: ignore[type-arg]
    """One kind of record. A subclass has Django's options for its list, and overrides what it needs here."""

    record_model: ClassVar[type[Model]]
    record_form: ClassVar[type[RecordForm] | None] = None
    deeds: ClassVar[Sequence[Deed]] = ()
    can_add = True
    is_in_ledger = True  # Who has access is not. Those operations take their own locks, and have no undo.
    form_note = ""
    history_note = ""

    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    list_per_page = 50

    def space_of(self, record: Any) -> Space:
        return cast(Space, record.space)

    def facts(self, visit: Visit, record: Any) -> Mapping[str, object]:
        """Give what a record's page shows and does not edit, by label. Blank values are left out."""
        return {}

    def links(self, visit: Visit, record: Any) -> list[Link]:
        return []

    def values_of(self, record: Any) -> dict[str, Any]:
        """Give the values of the form's fields."""
        raise NotImplementedError

    def why_read_only(self, record: Any) -> str:
        """Say why a record cannot be edited now, or give a blank if it can."""
        return ""

    def add(self, calls: Calls, values: dict[str, Any]) -> Any:
        """Add a record, and return it."""
        raise NotImplementedError

    def change(self, calls: Calls, record: Any, changes: dict[str, Any]) -> Any:
        """Apply the fields that the person has changed, and return the record as it is then."""
        raise NotImplementedError

    def history(self, record: Any) -> QuerySet[Any]:
        """Select the rows of a record's history, newest first, for `events`."""
        raise NotImplementedError

    def events(self, visit: Visit, rows: Iterable[Any]) -> list[Event]:
        return events_of(rows)

    def rows_for_choices(self, request: HttpRequest) -> QuerySet[Any]:
        """Select the rows whose values the filters offer."""
        return self.get_queryset(request)

    # What follows is the same for every kind.

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.can_add

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.record_form is not None

    def name_of(self, record: Any) -> str:
        return one_line(str(record), _NAME_CHARACTERS)

    def row_of(self, rows: QuerySet[Any], object_id: object) -> Any:
        """Find a row by the id in an address, which can be any text."""
        is_id = re.fullmatch(r"[0-9]{1,18}", str(object_id))
        return rows.filter(pk=object_id).first() if is_id else None

    def visit(self, request: HttpRequest, space: Space) -> Visit:
        user = cast(User, request.user)
        return Visit(request, user_access(user, space), user, [space])

    @contextmanager
    def calls(self, visit: Visit) -> Iterator[Calls]:
        if self.is_in_ledger:
            with one_change(visit.access) as calls:
                yield calls
        else:
            yield Calls(visit.access)

    def address(self, request: HttpRequest, page: str, record: Any = None) -> str:
        """Give the address of one of this kind's pages, keeping the filters of the list that led here."""
        name = f"admin:{self.opts.app_label}_{self.opts.model_name}_{page}"
        address = reverse(name, args=[quote(record.pk)] if record else [])
        kept = {"opts": self.opts, "preserved_filters": self.get_preserved_filters(request)}
        return str(add_preserved_filters(cast(Any, kept), address))

    def show(
        self, request: HttpRequest, template: str, *, record: Any = None, status: int = 200, **context: Any
    ) -> HttpResponse:
        crumbs = [Link(str(self.opts.verbose_name_plural).capitalize(), self.address(request, "changelist"))]
        crumbs += [Link(self.name_of(record), self.address(request, "change", record))] if record else []
        context |= self.admin_site.each_context(request) | {"opts": self.opts, "crumbs": crumbs}
        return TemplateResponse(request, f"admin/{template}.html", context, status=status)


def list_link(text: str, kind: str, **filters: object) -> Link:
    """Link to a list, such as `journal_turn`, with some filters."""
    return Link(text, reverse(f"admin:{kind}_changelist", query=cast(Any, filters)))
