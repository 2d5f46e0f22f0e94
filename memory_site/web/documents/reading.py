"""Reading a document, and moving, copying, deleting and restoring it."""

from typing import Any

from django.http import HttpResponse
from django.utils import timezone

from base.errors import NotFound
from base.paths import clean_path
from documents.listing.filtering import filter_documents
from documents.listing.navigation import backlinks_of
from documents.lookup import find_document, moved_to
from documents.markdown.mentions import WIKILINK
from memory_site.web.frame.inputs import number_in, text_in
from memory_site.web.frame.notices import announce
from memory_site.web.frame.security import POLICY_HEADER, content_policy
from memory_site.web.frame.visits import POST, Visit, page
from memory_site.web.rendering import render_markdown
from operations import search
from operations.documents import reading, tidying, writing
from operations.documents.entry_paths import entry_id_at
from operations.documents.reading import ReadReply

SHOWN_BACKLINKS = 100


@page()
def document(visit: Visit, path: str) -> HttpResponse:
    path, version = clean_path(path), number_in(visit, "version")
    if key := entry_id_at(visit.access, path):
        return visit.redirect("entry", key)
    try:
        reply = visit.run(reading.read, path=path, version=version or None)
    except NotFound as refusal:
        if version:
            raise
        return _absent(visit, path, refusal)
    stored = find_document(visit.access, path) if version else None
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
    started = timezone.now()
    reply = visit.run(writing.edit, path=path, operation="move", to=visit.request.POST.get("to", ""))
    announce(visit, f"Moved to {reply.path}.", undo_since=started, reply=reply)
    return visit.redirect("document", reply.path)


@page(methods=POST, writes=True)
def duplicate(visit: Visit, path: str) -> HttpResponse:
    started = timezone.now()
    reply = visit.run(tidying.duplicate, path=path, to=visit.request.POST.get("to", ""))
    announce(visit, "This is the copy.", undo_since=started, reply=reply)
    return visit.redirect("document", reply.path)


@page(methods=POST, writes=True)
def delete(visit: Visit, path: str) -> HttpResponse:
    started = timezone.now()
    reply = visit.run(writing.delete, path=path)
    announce(visit, f"Moved {reply.path} to the trash.", undo_since=started)
    return visit.redirect("documents")


@page(methods=POST, writes=True)
def restore(visit: Visit, path: str) -> HttpResponse:
    started, version = timezone.now(), visit.request.POST.get("version")
    reply = visit.run(writing.restore, path=path, version=version)
    if reply.action == "unchanged":
        announce(visit, "It is like that already.")
    else:
        announce(
            visit, f"Restored version {version}." if version else "Restored.", undo_since=started, reply=reply
        )
    return visit.redirect("document", reply.path)


def _show(visit: Visit, reply: ReadReply, **state: Any) -> HttpResponse:
    images = text_in(visit, "images") == "on"
    offset = number_in(visit, "offset")
    backlinks = backlinks_of(visit.access, reply.path, limit=SHOWN_BACKLINKS) if reply.backlinks else []
    response = visit.render(
        "documents/document.html",
        document=reply,
        here=reply.path,
        rendered=render_markdown(
            visit, reply.content, path=reply.path, title=reply.title, offset=offset, images=images
        ),
        properties=[
            (name, _property(value))
            for name, value in (reply.metadata or {}).items()
            if value not in (None, "", [])
        ],
        backlinks=backlinks,
        unshown_backlinks=len(reply.backlinks) - len({backlink.path for backlink in backlinks}),
        is_current=not state,
        **state,
    )
    if images:
        response[POLICY_HEADER] = content_policy(img_src="https: http:")
    return response


def _property(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_property, value))
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_property(part)}" for name, part in value.items()) + "}"
    if isinstance(value, str):
        return WIKILINK.sub(lambda link: link[1].rpartition("|")[2], value)
    return str(value).lower().replace("none", "null")


def _absent(visit: Visit, path: str, refusal: NotFound) -> HttpResponse:
    if trashed := find_document(visit.access, path):
        return _show(visit, visit.run(reading.read, path=path, version=trashed.version), is_trashed=True)
    if new_path := moved_to(visit.access, path):
        return visit.redirect("document", new_path)
    if filter_documents(visit.access, folder=path).exists():
        return visit.redirect("folder", path)
    suggestions = refusal.details.get("suggestions", [])
    return visit.render("documents/absent.html", status=404, path=path, suggestions=suggestions)
