"""Lists the export formats. It imports no Django, so that a remote `memory export` can read it too."""

from typing import NamedTuple


class ExportFormat(NamedTuple):
    suffix: str
    media_type: str
    writer: str  # Names a function in this package that takes an access and a binary file to write to.
    folder_aware: bool = False  # Otherwise a folder token is refused.
    is_log: bool = False  # Then the function takes a `LogFilter` too.


FORMATS = {
    "markdown": ExportFormat(
        ".zip", "application/zip", "exports.exporting:write_markdown", folder_aware=True
    ),
    "graph-json": ExportFormat(".json", "application/json", "graph.files:write_graph_json"),
    "graph-jsonl": ExportFormat(".jsonl", "application/jsonl", "graph.files:write_graph_jsonl"),
    "log-csv": ExportFormat(
        ".csv", "text/csv; charset=utf-8", "work_log.exporting:write_log_csv", is_log=True
    ),
    "log-jsonl": ExportFormat(
        ".jsonl", "application/jsonl", "work_log.exporting:write_log_jsonl", is_log=True
    ),
}
