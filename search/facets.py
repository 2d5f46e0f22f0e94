"""Filters, sorts and counts by tags and metadata, which the index stores as a `Facet` row for each value."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import Count, Min, OuterRef, Q, QuerySet, Subquery

from base.errors import InvalidArgument
from base.paths import ROOT, bounded, fold
from search.models import Facet, Shelf
from spaces.access import Access
from spaces.keys import inside

MAX_CONDITIONS = 100

_TAG, _AFTER_TAGS, _METADATA = "#", "$", "."
_INDEXED_BYTES = 900
_NUMBER = re.compile(r"-?\d{1,300}(\.\d+)?(e[+-]?\d\d?)?")
_COMPARISONS = {"$gt": "gt", "$gte": "gte", "$lt": "lt", "$lte": "lte"}


class Value(NamedTuple):  # Its repr, with this name, goes into each item's `facets_digest`.
    name: str
    text: str
    number: float | None


def facet_values(tags: Sequence[str], metadata: Mapping[str, Any]) -> list[Value]:
    """Flatten tags and metadata into facets. Each list item is a value, and nested keys join with dots."""
    values = [Value(_tag_name(tag), tag, None) for tag in tags]
    values += (_metadata_value(key, value) for key, value in _flatten(metadata))
    return list(dict.fromkeys(values))


def having(
    access: Access, shelf: Shelf, *, tags: Sequence[str], metadata: Mapping[str, Any], ref: str = "pk"
) -> Q:
    """Build the condition for rows that have all these tags, or tags below them, and pass the filter.

    `ref` names the field of the filtered model that holds the id under which the index knows a row.
    """

    def has(condition: Q) -> Q:
        return Q(**{f"{ref}__in": access.query(Facet).filter(condition, shelf=shelf).values("ref")})

    tests = [has(_tag_or_nested(tag)) for tag in tags]
    for key, operator, operand in _conditions(metadata):
        test = has(Q(name=_metadata_name(key)) & _matches(operator, operand))
        tests.append(~test if operator == "$ne" else test)
    if len(tests) > len(tags) + MAX_CONDITIONS:
        raise InvalidArgument(f"A metadata filter may have {MAX_CONDITIONS} conditions.")
    return Q(*tests)


def metadata_order(shelf: Shelf, key: str) -> list[Subquery]:
    """Build the expressions that sort by a metadata key: its number if it has one, then its text."""
    values = Facet.objects.filter(shelf=shelf, ref=OuterRef("pk"), name=_metadata_name(key))
    return [Subquery(values.order_by("pk").values(column)[:1]) for column in ("number", "text")]


def count_tags(
    access: Access, shelf: Shelf, *, folder: str = ROOT, among: QuerySet[Any] | None = None
) -> list[tuple[str, int]]:
    """Count the items that have each tag, and list the most used tag first."""
    tags = access.query(Facet).filter(
        inside(folder, "item__key"), shelf=shelf, name__gt=_TAG, name__lt=_AFTER_TAGS
    )
    if among is not None:
        tags = tags.filter(ref__in=among.values("pk"))
    counted = tags.values("name").annotate(spelling=Min("text"), count=Count("*"))
    return list(counted.order_by("-count", "name").values_list("spelling", "count"))


def _flatten(value: Any, key: str | None = None) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for inner, part in value.items():
            yield from _flatten(part, inner if key is None else f"{key}.{inner}")
    elif isinstance(value, list):
        for part in value:
            yield from _flatten(part, key)
    else:
        yield key or "", value


def _conditions(metadata: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str, Any]]:
    for key, wanted in metadata.items():
        if prefix and key.startswith("$"):
            yield prefix[:-1], key, wanted
        elif isinstance(wanted, Mapping):
            yield from _conditions(wanted, f"{prefix}{key}.")
        else:
            for part in wanted if isinstance(wanted, list) else [wanted]:
                yield prefix + key, "$eq", part


def _matches(operator: str, operand: Any) -> Q:
    if operator == "$in":
        if not isinstance(operand, list):
            raise InvalidArgument('$in takes a list, as in {"status": {"$in": ["open", "blocked"]}}.')
        return _equals_any(operand)
    if operator in ("$eq", "$ne"):
        return _equals_any([operand])
    if operator not in _COMPARISONS:
        raise InvalidArgument(f"{operator[:40]} is no operator. Use $gt, $gte, $lt, $lte, $ne or $in.")
    value = _operand(operand)
    column, bound = ("text", value.text) if value.number is None else ("number", value.number)
    return Q(**{f"{column}__{_COMPARISONS[operator]}": bound})


def _equals_any(operands: list[Any]) -> Q:
    """Match any operand. Text matches exactly ("1.10" is not "1.1"), and a number in any spelling."""
    values = [(_operand(operand), isinstance(operand, str)) for operand in operands]
    numbers = [value.number for value, is_text in values if not is_text and value.number is not None]
    return Q(text__in=[value.text for value, _ in values]) | Q(number__in=numbers)


def _operand(operand: Any) -> Value:
    if isinstance(operand, Mapping | list):
        raise InvalidArgument("A metadata filter compares with text, a number, true, false or null.")
    return _metadata_value("", operand)


def _metadata_value(key: str, value: Any) -> Value:
    text = value if isinstance(value, str) else json.dumps(value)
    number = float(text) if _NUMBER.fullmatch(text) else None
    return Value(_metadata_name(key), bounded(text, _INDEXED_BYTES), number)


def _tag_or_nested(tag: str) -> Q:
    """Match `area` and `area/ops`. Both lie in one range of the index, since `0` follows `/`."""
    name = _tag_name(tag)
    return Q(name__gte=name, name__lt=f"{name}0") & (Q(name=name) | Q(name__gt=f"{name}/"))


def _tag_name(tag: str) -> str:
    return _TAG + bounded(fold(tag), _INDEXED_BYTES)


def _metadata_name(key: str) -> str:
    return _METADATA + bounded(key, _INDEXED_BYTES)
