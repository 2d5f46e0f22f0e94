"""An attachment's page and its bytes, the list of a folder's attachments, and the editor's uploads."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, JsonResponse

from base.errors import InvalidPath
from base.limits import KIB
from base.media import medium_of, plain_text
from base.paths import ROOT, clean_folder, folder_of, join
from memory_site.server.downloads import attachment_response
from memory_site.web.frame.forms import Pager, attempt, number_in, text_in
from memory_site.web.frame.notices import announce, announce_restored
from memory_site.web.frame.visits import POST, Visit, page
from operations.attachments import in_notes, reading, writing

SHOWN_NOTES = 50
PREVIEWED_TEXT_BYTES = 256 * KIB


@page()
def file(visit: Visit, path: str) -> HttpResponseBase:
    found = visit.run(reading.read, path=path, version=visit.request.GET.get("version"))
    return attachment_response(visit.request, found)


@page()
def attachments(visit: Visit) -> HttpResponse:
    folder, pager = clean_folder(text_in(visit, "folder")), Pager.of(visit)
    reply = visit.run(reading.list_attachments, folder=folder, **pager.arguments)
    return visit.render(
        "attachments/list.html", folder=folder, here=join(folder, "…"), files=reply, pager=pager
    )


@page()
def attachment(visit: Visit, path: str) -> HttpResponse:
    pager = Pager.of(visit)
    current = visit.run(reading.history, path=path, **pager.arguments)
    # The feed outlives the versions that MEMORY_MAX_VERSIONS drops.
    shown, problem = attempt(
        visit.look_up, reading.read, path=path, version=number_in(visit, "version") or current.version
    )
    shown = shown or visit.look_up(reading.read, path=path, version=current.version)
    medium = medium_of(current.path)
    has_text = medium == "file" and shown.size <= PREVIEWED_TEXT_BYTES
    return visit.render(
        "attachments/attachment.html",
        attachment=current,
        here=current.path,
        shown=shown,
        is_earlier=shown.version != current.version,
        problem=problem,
        medium=medium,
        address=visit.url("file", current.path, version=shown.version),
        text=plain_text(b"".join(shown.chunks())) if has_text else None,
        notes=visit.look_up(in_notes.uses, path=path, limit=SHOWN_NOTES + 1).notes,
        shown_notes=SHOWN_NOTES,
        pager=pager,
    )


@page(methods=POST, writes=True)
def upload(visit: Visit) -> HttpResponse:
    """Store the body for the note at `note`, which may be a new one whose path is still being typed."""
    try:
        folder = clean_folder(folder_of(text_in(visit, "note")))
    except InvalidPath:
        folder = ROOT
    # The router has limited the body's size. `request.body` would apply the lower limit of other requests.
    reply = visit.run(
        in_notes.attach, folder=folder, name=text_in(visit, "name"), content=visit.request.read()
    )
    return JsonResponse(reply.as_json())


@page(methods=POST, writes=True)
def delete(visit: Visit, path: str) -> HttpResponse:
    """Delete the file that the page showed, and not one that has replaced it since."""
    reply, problem = attempt(
        visit.run, writing.delete, path=path, expected_digest=visit.request.POST.get("digest")
    )
    if reply:
        announce(visit, f"Moved {reply.path} to the trash.", reply=reply)
    else:
        messages.warning(visit.request, problem)
    return visit.redirect("attachment", path)


@page(methods=POST, writes=True)
def restore(visit: Visit, path: str) -> HttpResponse:
    version = visit.request.POST.get("version")
    reply = visit.run(writing.restore, path=path, version=version)
    announce_restored(visit, reply, version)
    return visit.redirect("attachment", reply.path)
