"""The pages that list documents (a folder, a tag and the tree), their bulk actions, and renaming a folder."""

from posixpath import commonpath

from django.http import HttpResponse

from base.paths import ROOT, clean_folder, clean_path, folder_of, join
from base.projects import project_at
from base.text import counted
from memory_site.web.documents.template_tags import folder_url
from memory_site.web.frame.forms import Pager, text_in
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import POST, Visit, page, redirect
from memory_site.web.login import next_address
from operations.attachments.reading import list_attachments
from operations.documents import listing, navigation, tidying

PAGE_SIZE = 40
SHOWN_SUBFOLDERS = 100
SHOWN_TAGS = 1000
SHOWN_ATTACHMENTS = 10
SORTS = {"updatedAt": "Last changed", "path": "Path", "createdAt": "Newest"}
_FIELDS = ["title", "snippet", "tags", "createdAt", "updatedAt", "updatedBy"]
_DONE = {
    "move": "Moved {}.",
    "tag": "Tagged {}.",
    "untag": "Took the tags off {}.",
    "delete": "Moved {} to the trash.",
    "restore": "Restored {}.",
    "purge": "Destroyed {}.",
}


@page()
def documents(visit: Visit, path: str = ROOT) -> HttpResponse:
    folder, tags, type_name = clean_folder(path), visit.request.GET.getlist("tag"), text_in(visit, "type")
    sort = text_in(visit, "sort") or ("updatedAt" if folder == ROOT else "path")
    pager, filters = (
        Pager.of(visit, PAGE_SIZE),
        {"folder": folder, "tags": tags, "type": type_name, "sort": sort},
    )
    reply = visit.run(listing.list_documents, recursive=True, fields=_FIELDS, **pager.arguments, **filters)
    subfolders = [] if tags or type_name else reply.folders[:SHOWN_SUBFOLDERS]
    return visit.render(
        "documents/list.html",
        folder=folder,
        here=join(folder, "…"),
        project=project_at(folder),
        subfolders=subfolders,
        files=None
        if tags or type_name
        else visit.look_up(list_attachments, folder=folder, limit=SHOWN_ATTACHMENTS),
        tags=tags,
        type=type_name,
        sort=sort,
        sorts=SORTS,
        reply=reply,
        pager=pager,
    )


@page()
def tags(visit: Visit) -> HttpResponse:
    found = visit.run(listing.tags).tags
    return visit.render(
        "documents/tags.html",
        tags=found[:SHOWN_TAGS],
        total=len(found),
        has_nested=any("/" in tag.name for tag in found),
    )


@page()
def tree(visit: Visit) -> HttpResponse:
    branch = visit.run(navigation.tree, folder=text_in(visit, "folder")).branch
    return visit.render("frame/branch.html", branch=branch)


@page(methods=POST, writes=True)
def bulk(visit: Visit) -> HttpResponse:
    form = visit.request.POST
    action, paths, within = form.get("action", ""), form.getlist("paths"), form.get("within")
    if paths and within == ROOT:  # The list of all documents takes the folder that the chosen ones share.
        within = commonpath([folder_of(clean_path(path)) for path in paths])
    reply = visit.run(
        tidying.bulk,
        paths=paths,
        created={path: form.get(f"created:{path}", "") for path in paths},
        within=within,
        action=action,
        folder=form.get("folder"),
        tags=form.get("tags"),
    )
    text = _DONE[action].format(counted(reply.changed, "document"))
    announce(visit, text, reply=reply, can_undo=action != "purge")
    return redirect(visit.request, next_address(visit.request, otherwise=visit.url("documents")))


@page(methods=POST, writes=True)
def rename_folder(visit: Visit, path: str) -> HttpResponse:
    reply = visit.run(tidying.rename_folder, folder=path, to=visit.request.POST.get("to", ""))
    files = f" and {counted(reply.attachments, 'attachment')}" if reply.attachments else ""
    text = f"Moved {counted(reply.documents, 'document')}{files} to {reply.folder}."
    announce(visit, text, reply=reply, after_undo=visit.url("folder", path))
    return redirect(visit.request, folder_url(reply.folder, visit))
