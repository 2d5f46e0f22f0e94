"""The page that shows a document, and its actions: move, duplicate, delete and restore."""

from typing import Any

from django.http import HttpResponse

from base.errors import Conflict, NotFound
from base.paths import ROOT, clean_path, name_of
from base.sessions import session_in
from journal.ids import id_in
from memory_site.web.documents.superseding import section_notices, superseded_links
from memory_site.web.frame.forms import number_in, text_in, texts_in
from memory_site.web.frame.notices import announce, announce_restored
from memory_site.web.frame.security import POLICY_HEADER, content_policy
from memory_site.web.frame.visits import POST, Visit, page
from memory_site.web.rendering import render_markdown
from memory_site.web.rendering.properties import text_start
from operations import search
from operations.documents import navigation, reading, tidying, writing
from operations.documents.reading import ReadReply
from operations.documents.task import split_task

SHOWN_BACKLINKS = 100


@page()
def document(visit: Visit, path: str) -> HttpResponse:
    path, version = clean_path(path), number_in(visit, "version")
    try:
        reply = visit.run(reading.read, path=path, version=version or None)
    except NotFound as refusal:
        if version:
            raise
        return _absent(visit, path, refusal)
    if reply.kind == "attachment":
        return visit.redirect("attachment", reply.path, version=version or None)
    if not reply.path.startswith(ROOT):
        if session := session_in(reply.path):
            return visit.redirect("session", id=session, **texts_in(visit, ("turn", "q")))
        return visit.redirect("entry", id_in(path))
    stored = visit.look_up(navigation.locate, path=path).document if version else None
    if stored and (stored.trashed or stored.version != version):
        return _show(visit, reply, is_earlier=stored.version != version, is_trashed=stored.trashed)
    return _show(visit, reply)


@page()
def raw(visit: Visit, path: str) -> HttpResponse:
    reply = visit.run(reading.read, path=path, version=number_in(visit, "version") or None)
    return HttpResponse(reply.content, content_type="text/plain; charset=utf-8")


@page()
def related(visit: Visit, path: str) -> HttpResponse:
    return visit.render("documents/related.html", results=visit.run(search.related, path=path).results)


@page(methods=POST, writes=True)
def move(visit: Visit, path: str) -> HttpResponse:
    _require_as_shown(visit, path)
    reply = visit.run(writing.edit, path=path, operation="move", to=_target(visit, path))
    announce(visit, f"Moved to {reply.path}.", reply=reply)
    return visit.redirect("document", reply.path)


@page(methods=POST, writes=True)
def duplicate(visit: Visit, path: str) -> HttpResponse:
    _require_as_shown(visit, path)
    reply = visit.run(tidying.duplicate, path=path, to=_target(visit, path))
    announce(visit, "This is the copy.", reply=reply)
    return visit.redirect("document", reply.path)


@page(methods=POST, writes=True)
def delete(visit: Visit, path: str) -> HttpResponse:
    _require_as_shown(visit, path)
    reply = visit.run(writing.delete, path=path)
    announce(visit, f"Moved {reply.path} to the trash.", reply=reply)
    return visit.redirect("documents")


@page(methods=POST, writes=True)
def restore(visit: Visit, path: str) -> HttpResponse:
    version = visit.request.POST.get("version")
    reply = visit.run(writing.restore, path=path, version=version)
    announce_restored(visit, reply, version)
    return visit.redirect("document", reply.path)


def _require_as_shown(visit: Visit, path: str) -> None:
    """Refuse a form whose document has given way to another, or has another version than the form names."""
    form = visit.request.POST
    if "created" not in form:
        return
    now = visit.look_up(reading.read, path=path)
    tidying.require_same_document(now.created_at, shown=form["created"], path=now.path)
    if form.get("version", str(now.version)) != str(now.version):
        raise Conflict(f"{now.updated_by} has changed it meanwhile, so nothing was done. Reload to see how.")


def _target(visit: Visit, path: str) -> str:
    """Read a dialog's new path. One that ends in a slash is a folder, where the document keeps its name."""
    to = visit.request.POST.get("to", "").strip()
    return to + name_of(path) if to.endswith("/") else to


def _show(visit: Visit, reply: ReadReply, **state: Any) -> HttpResponse:
    images = text_in(visit, "images") == "on"
    offset = number_in(visit, "offset")
    task = None
    if reply.kind == "task":
        task, reply.metadata = split_task(reply.metadata or {})
    backlinks = []
    if reply.backlinks:
        backlinks = visit.look_up(navigation.backlinks, path=reply.path, limit=SHOWN_BACKLINKS).backlinks
    response = visit.render(
        "documents/document.html",
        document=reply,
        task=task,
        here=reply.path,
        rendered=render_markdown(
            visit,
            reply.content,
            path=reply.path,
            title=reply.title,
            properties=_properties(reply),
            offset=offset,
            images=images,
            notices=section_notices(visit, reply),
        ),
        supersedes=superseded_links(visit, reply),
        backlinks=backlinks,
        unshown_backlinks=len(reply.backlinks) - len({backlink.path for backlink in backlinks}),
        is_current=not state,
        **state,
    )
    if images:
        response[POLICY_HEADER] = content_policy(img_src="https: http:")
    return response


def _properties(reply: ReadReply) -> list[tuple[str, Any]]:
    """List the metadata and the source. Empty properties are shown only in a note that has nothing else."""
    has_text = reply.content[text_start(reply.content) :].strip()
    # That a note came from a file is in its history, and here it would look like a line of the front matter.
    source = [("source", reply.source)] if reply.source not in (None, "", "import", "sync") else []
    return [
        (name, value)
        for name, value in (reply.metadata or {}).items()
        if not (has_text and value in (None, "", [])) and not (name == "supersedes" and reply.supersedes)
    ] + source


def _absent(visit: Visit, path: str, refusal: NotFound) -> HttpResponse:
    found = visit.look_up(navigation.locate, path=path)
    if found.entry_id:
        return visit.redirect("entry", found.entry_id)
    if trashed := found.document:
        return _show(visit, visit.run(reading.read, path=path, version=trashed.version), is_trashed=True)
    if found.moved_to:
        return visit.redirect("document", found.moved_to)
    if found.is_folder:
        return visit.redirect("folder", path)
    suggestions = refusal.details.get("suggestions", [])
    return visit.render("documents/absent.html", status=404, path=path, suggestions=suggestions)
