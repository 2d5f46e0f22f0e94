"""The page for importing a file or a zip archive, and the download of an export."""

from django.http import FileResponse, HttpResponse

from base.errors import InvalidArgument
from memory_site.transfers import export_download, import_upload
from memory_site.web.frame.forms import attempt
from memory_site.web.frame.visits import GET_AND_POST, Visit, page
from operations.transfer.export_formats import FORMATS
from operations.transfer.importing import ImportReply

_FORMAT_NOTES = {
    "markdown": "Everything: a folder that Obsidian opens, with the history and entries beside it.",
    "graph-json": "The knowledge graph, as one JSON file.",
    "graph-jsonl": "The knowledge graph, as the reference memory server keeps it.",
    "log-csv": "The work log, for a spreadsheet.",
    "log-jsonl": "The work log, as one line of JSON for each entry.",
}


@page(methods=GET_AND_POST)
def upload(visit: Visit) -> HttpResponse:
    report, problem = attempt(_import, visit) if visit.request.method == "POST" else (None, "")
    formats = {name: _FORMAT_NOTES.get(name, "") for name in FORMATS}
    typed = visit.request.POST.dict()  # A template would find the QueryDict's own `encoding`.
    return visit.render("transfer.html", formats=formats, report=report, problem=problem, typed=typed)


@page()
def download(visit: Visit) -> FileResponse:
    return export_download(visit.access, {"format": visit.request.GET.get("format")})


def _import(visit: Visit) -> ImportReply:
    visit.access.require_write()
    file = visit.request.FILES.get("file")
    if file is None or file.file is None:
        raise InvalidArgument("Choose a file first.")
    form = visit.request.POST
    return import_upload(
        visit.access,
        file.file,
        name=file.name or "",
        encoding=form.get("encoding", "").strip(),
        folder=form.get("folder"),
        overwrite="overwrite" in form,
    )
