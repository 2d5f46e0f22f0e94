"""The filters beside the admin's lists."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from spaces.models import Space

MOST_CHOICES = 50


def by_space(field: str = "space") -> type[admin.SimpleListFilter]:
    class BySpace(admin.SimpleListFilter):
        title = "space"
        parameter_name = f"{field}__id__exact"

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[Any, str]]:
            return list(Space.objects.filter(is_demo=False).order_by("pk").values_list("pk", "name"))

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            chosen = [pk for pk, _ in self.lookup_choices if str(pk) == self.value()]
            return queryset.filter(**{f"{field}__in": chosen}) if self.value() else queryset

    return BySpace


def by_value(name: str, field: str) -> type[admin.SimpleListFilter]:
    """Filter by a text field. It offers the first values, and any other can be put into the address."""

    class ByValue(admin.SimpleListFilter):
        title = name
        parameter_name = name.replace(" ", "_")

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            rows = model_admin.rows_for_choices(request).exclude(**{field: ""}).order_by(field)
            values = {*rows.values_list(field, flat=True).distinct()[:MOST_CHOICES], self.value()}
            return [(value, value) for value in sorted(filter(None, values))]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            return queryset.filter(**{field: self.value()}) if self.value() else queryset

    return ByValue


class ByTime(admin.DateFieldListFilter):
    """Django's filter by today, this week and so on, under one name whatever its field is called."""

    def __init__(self, *parts: Any, **named: Any) -> None:
        super().__init__(*parts, **named)
        self.title = "time"


def by_state(**states: Q) -> type[admin.SimpleListFilter]:
    """Filter by named conditions, such as `live` and `in_the_trash`."""

    class ByState(admin.SimpleListFilter):
        title = parameter_name = "state"

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(state, state.replace("_", " ").capitalize()) for state in states]

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            return queryset.filter(states.get(self.value() or "", Q()))

    return ByState
