"""Tells a graph file from a work log, and says what is wrong with a file that is neither."""

import re
from collections.abc import Callable, Iterator
from io import BytesIO
from itertools import islice
from typing import NamedTuple

from operations.transfer.graph.files import is_graph_file
from operations.transfer.graph.importing import import_graph
from operations.transfer.job import ImportJob
from operations.transfer.sources.files import SourceFile
from operations.transfer.sources.wrapping import as_json_lines, unwrapped
from operations.transfer.transcripts.formats import reader_of
from operations.transfer.work_log.importing import import_work_log
from operations.transfer.work_log.reading import is_work_log, missing_column

_OBJECT_LINE = re.compile(r"[\r\n](?=\{)")
_DAMAGED_LINES = 20  # How far down the first good line may be.


class ImportFormat(NamedTuple):
    description: str  # Like "a work log", for the message about a file that none recognises.
    sign: str  # What it is recognised by, for the same message.
    recognises: Callable[[str], bool]  # Gets `SourceFile.start()`, which may end anywhere.
    load: Callable[[ImportJob, SourceFile], None]  # Counts in `job.report`, or refuses the whole file.
    project_aware: bool = False  # Otherwise a project token is refused.


_FORMATS: list[ImportFormat] = [
    ImportFormat(
        "a graph file",
        "A graph file starts with `{` and has `entities`, or one entity or relation a line.",
        is_graph_file,
        import_graph,
    ),
    ImportFormat(
        "a work log",
        "A work log starts with the columns `name`, and `problem` or `solution`.",
        is_work_log,
        import_work_log,
        project_aware=True,
    ),
]


def format_of(file: SourceFile) -> ImportFormat | None:
    """Tell a file's format. One that could be a note must start as that format, as it may only quote it."""
    start = file.start()
    readings = _readings(start) if file.is_data or not file.name else [start]
    return next((known for text in readings for known in _FORMATS if known.recognises(text)), None)


def why_unknown(file: SourceFile) -> str:
    """Say why a file has no format, with the likeliest cause first."""
    formats = ["Markdown", "an agent's transcript", "a chat export", *(one.description for one in _FORMATS)]
    known = f"none of what Memory imports: {', '.join(formats)} or a zip archive of those."
    cause = _cause(file.start())
    return f"{f'{cause} So it' if cause else 'It'} is {known} {' '.join(one.sign for one in _FORMATS)}"


def _readings(start: str) -> Iterator[str]:
    yield start
    yield as_json_lines(unwrapped(start).text)
    for line in islice(_OBJECT_LINE.finditer(start), _DAMAGED_LINES):
        yield start[line.end() :]


def _cause(start: str) -> str | None:
    text, left_out = unwrapped(start)
    if not start.strip():
        return "It is empty."
    if "\0" in start:
        return "It is not text."
    if left_out and reader_of(BytesIO(text.encode())):
        return f"Line {left_out[0]} is a comment or a code fence, which a transcript cannot have."
    if reader_of(BytesIO((lines := as_json_lines(text)).encode())):
        return "It is a JSON array, and its client writes one object a line."
    if column := missing_column(lines):
        return f"It has columns of a work log, but not {column}."
    return None
