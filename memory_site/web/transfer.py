"""A file or zip archive up, and one down."""

from typing import Any

from django.http import FileResponse, HttpResponse

from base.errors import Forbidden, InvalidArgument, Refusal
from memory_site.web.frame.visits import GET_AND_POST, Visit, page
from operations.transfer.export_formats import FORMATS
from operations.transfer.exporting import export
from operations.transfer.importing import ImportReply, import_files
from operations.transfer.sources.archives import upload_source

_FORMAT_NOTES = {
    "markdown": "Everything: a folder that Obsidian opens, with the history and entries beside it.",
    "graph-json": "The knowledge graph, as one JSON file.",
    "graph-jsonl": "The knowledge graph, as the reference memory server keeps it.",
    "log-csv": "The work log, for a spreadsheet.",
    "log-jsonl": "The work log, as one line of JSON for each entry.",
}


@page(methods=GET_AND_POST)
def upload(visit: Visit) -> HttpResponse:
    context: dict[str, Any] = {"formats": {name: _FORMAT_NOTES.get(name, "") for name in FORMATS}}
    if visit.request.method == "POST":
        try:
            context["report"] = _import(visit)
        except Forbidden:
            raise
        except Refusal as refusal:
            context["problem"] = refusal.message
    return visit.render("settings/transfers.html", **context)


@page()
def download(visit: Visit) -> FileResponse:
    reply = visit.run(export, format=visit.request.GET.get("format"))
    return FileResponse(reply.file, as_attachment=True, filename=reply.name, content_type=reply.media_type)


def _import(visit: Visit) -> ImportReply:
    visit.access.require_write()
    file = visit.request.FILES.get("file")
    if file is None or file.file is None:
        raise InvalidArgument("Choose a file first.")
    source = upload_source(file.file, file.name or "")
    return visit.run(import_files, source=source, folder=visit.request.POST.get("folder"))
