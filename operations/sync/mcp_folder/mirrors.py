"""Converts between the two files in `.mcp` and what they mirror in the space. A missing file is empty."""

from collections.abc import Callable
from typing import Any, NamedTuple, get_args

from django.utils import timezone
from pydantic_core import to_json

from base.errors import InvalidArgument
from base.metadata import check_storable
from documents.graph.entities import whole_graph
from documents.task import FIELDS, Status, Task, current_task, task_from, update_task
from operations.graph.updating import replace_graph
from operations.sync.mcp_folder.merging import merge_fields, merge_graphs, same_facts
from operations.transfer.graph.files import GraphFile, json_text, read_json
from operations.transfer.sources.json_text import line_of_key, parse_json, require_object
from operations.transfer.work_log.values import write_time
from spaces.access import Access


class MirroredFile(NamedTuple):
    name: str
    take_in: Callable[[Access, str | None, str | None], None]  # Gets the text as last seen, and as it is.
    rewritten: Callable[[Access, str | None], str | None]  # The text to write, or None if it is right.


def _graph_file(text: str | None) -> GraphFile:
    file = GraphFile() if text is None else read_json(text)
    if file.problems:
        raise InvalidArgument(file.problems[0])
    return file


def _take_in_graph(access: Access, base: str | None, text: str | None) -> None:
    theirs, ours = _graph_file(text).graph, whole_graph(access)
    replace_graph(access, ours, merge_graphs(_graph_file(base).graph, ours, theirs))


def _rewritten_graph(access: Access, text: str | None) -> str | None:
    file, graph = _graph_file(text), whole_graph(access)
    return None if same_facts(file.graph, graph) else json_text(graph, file.extras)


def context_values(text: str | None) -> dict[str, Any]:
    """Parse and check the text of `context.json`. A refusal names the line."""
    if text is None:
        return {}
    parsed = parse_json(text)
    key = ""
    try:
        values = require_object(parsed)
        for key in FIELDS:
            _check_field(key, values.get(key))
    except InvalidArgument as refusal:
        raise InvalidArgument(f"Line {line_of_key(text, key)}: {refusal.message}") from None
    return values


def _check_field(key: str, value: object) -> None:
    if value is None:
        return
    if key == "status" and value not in get_args(Status):
        raise InvalidArgument(f"`status` must be one of {', '.join(get_args(Status))}.")
    if key == "nextSteps":
        if not isinstance(value, list) or not all(isinstance(step, str) for step in value):
            raise InvalidArgument("`nextSteps` must be a list of texts.")
    elif not isinstance(value, str):
        raise InvalidArgument(f"`{key}` must be text in quotes.")
    check_storable(value, name=f"`{key}`", levels=1)


def _fields_in(text: str | None) -> dict[str, Any]:
    return task_from(context_values(text)).fields()


def _stored_fields(access: Access) -> dict[str, Any]:
    return (current_task(access) or Task()).fields()


def _take_in_task(access: Access, base: str | None, text: str | None) -> None:
    ours = _stored_fields(access)
    if (merged := merge_fields(_fields_in(base), ours, _fields_in(text))) != ours:
        update_task(access, merged)


def _rewritten_task(access: Access, text: str | None) -> str | None:
    fields = _stored_fields(access)
    if fields == _fields_in(text) and (text is not None or current_task(access) is None):
        return None
    # The file's own keys, and their order, stay.
    values = context_values(text) | fields | {"updatedAt": write_time(timezone.now())}
    kept = {key: value for key, value in values.items() if value is not None or key not in FIELDS}
    return to_json(kept, indent=2).decode() + "\n"


GRAPH = MirroredFile("memory.json", _take_in_graph, _rewritten_graph)
CONTEXT = MirroredFile("context.json", _take_in_task, _rewritten_task)
