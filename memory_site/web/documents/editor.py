"""The editor page, with its preview and its completion of links and tags."""

from typing import Any

from django.http import HttpResponse, JsonResponse

from base.errors import Conflict, InvalidPath, Refusal
from base.paths import ROOT, clean_path, drop_extension, fold, name_of
from documents.markdown.structure import LINE_BREAK
from memory_site.web.documents.diffs import word_diff
from memory_site.web.documents.drafts import Draft, open_draft, posted_draft, write_arguments
from memory_site.web.frame.forms import text_in
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import GET_AND_POST, POST, Visit, page
from memory_site.web.rendering import render_markdown
from operations.documents import listing
from operations.documents.navigation import StoredDocument, complete_name, locate
from operations.documents.writing import write

COMPLETIONS = 8


@page(methods=GET_AND_POST, writes=True)
def new(visit: Visit) -> HttpResponse:
    if visit.request.method == "POST":
        return _save(visit, posted_draft(visit.request.POST), is_new=True)
    path = text_in(visit, "path") or ROOT
    name = drop_extension(name_of(path))
    return _editor(visit, Draft(path=path, content=name and f"# {name}\n\n"), is_new=True)


@page(methods=GET_AND_POST, writes=True)
def edit(visit: Visit, path: str) -> HttpResponse:
    if visit.request.method == "POST":
        draft = posted_draft(visit.request.POST)
        draft.path = path
        return _save(visit, draft, is_new=False)
    document = visit.run(locate, path=path, must_exist=True).document
    assert document
    return _editor(visit, open_draft(document), is_new=False, document=document)


@page(methods=POST, writes=True)
def preview(visit: Visit) -> HttpResponse:
    try:
        path = clean_path(visit.request.POST.get("path", ""))
    except InvalidPath:  # It is still being typed.
        path = ROOT
    rendered = render_markdown(visit, visit.request.POST.get("content", ""), path=path)
    return visit.render("documents/preview.html", rendered=rendered)


@page(writes=True)
def complete_link(visit: Visit) -> HttpResponse:
    found = visit.run(complete_name, text=text_in(visit, "q"), limit=COMPLETIONS).documents
    choices = [{"value": path.removeprefix("/"), "label": title, "hint": path} for path, title in found]
    return JsonResponse({"choices": choices})


@page(writes=True)
def complete_tag(visit: Visit) -> HttpResponse:
    typed = fold(text_in(visit, "q").lstrip("#"))
    tags = [tag for tag in visit.run(listing.tags).tags if typed in fold(tag.name)]
    tags.sort(key=lambda tag: not fold(tag.name).startswith(typed))
    choices = [{"value": tag.name, "label": tag.name, "hint": tag.count} for tag in tags[:COMPLETIONS]]
    return JsonResponse({"choices": choices})


def _save(visit: Visit, draft: Draft, *, is_new: bool) -> HttpResponse:
    stored = None
    try:
        draft.path = clean_path(draft.path)
        stored = visit.look_up(locate, path=draft.path).document
        saved = visit.run(write, **write_arguments(draft, stored if draft.version else None))
    except Refusal as refusal:
        if isinstance(refusal, Conflict) and "currentVersion" in refusal.details:
            conflict = _conflict(draft, visit.look_up(locate, path=draft.path).document)
            return _editor(visit, draft, is_new=is_new, document=stored, conflict=conflict)
        return _editor(visit, draft, is_new=is_new, document=stored, problem=refusal.message)
    if saved.action == "unchanged":
        announce(visit, "Nothing had changed.")
    else:
        announce(visit, f"Saved as version {saved.version}.", reply=saved)
    return visit.redirect("document", saved.path)


def _conflict(draft: Draft, theirs: StoredDocument | None) -> dict[str, Any]:
    if theirs is None:
        return {"version": 0}
    texts = (LINE_BREAK.sub("\n", text) for text in (open_draft(theirs).content, draft.content))
    return {"version": theirs.version, "theirs": theirs, "diff": word_diff(*texts)}


def _editor(visit: Visit, draft: Draft, **context: Any) -> HttpResponse:
    # Under htmx the form stays as it is, so that nothing typed can be lost.
    template = "documents/editor_problem.html" if visit.wants_fragment else "documents/editor.html"
    return visit.render(template, draft=draft, here=draft.path if not context["is_new"] else ROOT, **context)
