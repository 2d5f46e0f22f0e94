"""Gathers a call's arguments from the address, the query string and the body."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import parse_qsl

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest

from base.errors import InvalidArgument, TooLarge
from base.limits import MAX_REQUEST_BYTES, MIB
from base.paths import clean_folder, path_key
from memory_site.api.definitions import Route
from operations.core.arguments import MAX_LEVELS, Parameter

MARKDOWN = "text/markdown"
MAX_PARAMETERS = 1000


def given_arguments(route: Route, request: HttpRequest, in_address: Mapping[str, str]) -> dict[str, Any]:
    parameters = route.parameters
    body = _body_arguments(request) if route.takes_json else {}
    given: dict[str, Any] = {}
    for name, value in (*in_address.items(), *_query_arguments(request, parameters), *body.items()):
        name = route.aliases.get(name, name)
        if given.get(name) is None:
            given[name] = value
        elif value is not None and not _agree(name, given[name], value):
            raise InvalidArgument(f"`{name[:80]}` is given twice, with different values. Give it once.")
    for name, default in route.defaults.items():
        if parameters[name].is_left_out(given.get(name)):
            given[name] = default
    return given


def _agree(name: str, first: object, second: object) -> bool:
    if name == "path" and isinstance(first, str) and isinstance(second, str):
        return path_key(clean_folder(first)) == path_key(clean_folder(second))
    return first == second


def _query_arguments(request: HttpRequest, parameters: Mapping[str, Parameter]) -> Iterable[tuple[str, Any]]:
    try:
        # WSGI hands bytes over as Latin-1. Django's own parser would replace what is not UTF-8.
        query = request.META.get("QUERY_STRING", "").encode("latin-1").decode()
        pairs = parse_qsl(query, keep_blank_values=True, errors="strict", max_num_fields=MAX_PARAMETERS)
    except UnicodeError:
        raise InvalidArgument("The query string is not UTF-8. Percent-encode it as UTF-8.") from None
    except ValueError:
        raise InvalidArgument(f"A query string may have {MAX_PARAMETERS:,} parameters.") from None
    lists: defaultdict[str, list[Any]] = defaultdict(list)
    for name, value in pairs:
        parameter = parameters.get(name)
        if parameter is None or parameter.kind is not list:
            yield name, value
        elif not parameter.is_left_out(value):
            lists[name] += parameter.coerce(value)
    yield from lists.items()


def _body_arguments(request: HttpRequest) -> dict[str, Any]:
    """Read the body as JSON unless it is labelled Markdown, because `curl -d` and `fetch` mislabel JSON."""
    try:
        text = request.body.decode()
    except RequestDataTooBig:
        raise TooLarge(f"A request may have {MAX_REQUEST_BYTES // MIB} MiB at most.") from None
    except UnicodeDecodeError:
        raise InvalidArgument("The body is not UTF-8. Send it as UTF-8, and uncompressed.") from None
    if request.content_type == MARKDOWN:
        return {"content": text}
    return _json_object(text.removeprefix("\ufeff")) if text.strip() else {}


def _json_object(text: str) -> dict[str, Any]:
    try:
        decoded = json.loads(text, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise InvalidArgument(f"The body is not valid JSON: {error.msg} ({where}).") from None
    except RecursionError:
        raise InvalidArgument(f"The body is nested too deeply. Keep to {MAX_LEVELS} levels.") from None
    except ValueError:
        raise InvalidArgument("The body holds a number that is too long. Send it as text.") from None
    if not isinstance(decoded, dict):
        raise InvalidArgument('The body must be a JSON object of arguments, such as {"content": "…"}.')
    return decoded


def _refuse_constant(name: str) -> None:
    raise InvalidArgument(f"The body is not valid JSON: it holds {name}. Send a number, text or null.")
