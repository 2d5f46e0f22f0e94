"""The `export` operation. It fills a temporary file first, so that no failure looks like a short export."""

from contextlib import ExitStack
from functools import partial
from pkgutil import resolve_name
from tempfile import TemporaryFile
from typing import Annotated, Any

from pydantic import AfterValidator, Field
from pydantic.json_schema import SkipJsonSchema

from base.errors import InvalidArgument, Unavailable
from operations.core.operation import operation
from operations.core.replies import Reply
from operations.journal.log import FilterArguments
from operations.transfer.export_formats import FORMATS
from spaces.access import Access


def _known_format(name: str) -> str:
    if name not in FORMATS:
        raise ValueError(f"give one of {', '.join(FORMATS)}")
    return name


class ExportArguments(FilterArguments):
    """The filters are for the formats of the work log."""

    format: Annotated[str, AfterValidator(_known_format)] = Field(
        default="markdown", json_schema_extra={"enum": [*FORMATS]}
    )


class ExportReply(Reply):
    name: str
    media_type: str
    file: SkipJsonSchema[Any] = Field(exclude=True)  # Binary, at its start. Closing it removes it.


@operation("export", folder_aware=True, project_aware=True)
def export(access: Access, arguments: ExportArguments) -> ExportReply:
    """Export the space. `markdown` is a zip archive of the notes, with a manifest of everything else."""
    chosen = FORMATS[arguments.format]
    if not chosen.folder_aware:
        access.require_no_folder_limit()
    write = resolve_name(f"{__package__}.{chosen.writer}")
    if chosen.is_log:
        write = partial(write, wanted=arguments.wanted())
        access = access.narrowed_to(arguments.project) if arguments.project else access
    elif arguments.project or arguments.wanted().narrows:
        raise InvalidArgument("Only the work log can be filtered. Give the format log-csv or log-jsonl.")
    try:
        with ExitStack() as on_failure:
            file = on_failure.enter_context(TemporaryFile())
            write(access, file)
            file.seek(0)
            on_failure.pop_all()
    except OSError as error:
        raise Unavailable(f"The export cannot be stored: {error.strerror}. Free room in TMPDIR.") from None
    name = f"memory-{access.space.name}{chosen.suffix}"
    return ExportReply(name=name, media_type=chosen.media_type, file=file)
