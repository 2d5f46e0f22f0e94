"""The editor page, with its preview and its completion of links and tags."""

import json
from typing import Any

from django.http import HttpResponse, JsonResponse
from django.utils.text import get_text_list

from base.errors import InvalidPath, NotFound, Refusal
from base.limits import MAX_ATTACHMENT_BYTES
from base.paths import ROOT, clean_path, drop_extension, fold, name_of
from memory_site.web.documents.completion import COMPLETIONS, link_choices
from memory_site.web.documents.diffs import marked_words
from memory_site.web.documents.drafts import Fields, Form, open_form, posted_form, save_arguments
from memory_site.web.frame.forms import text_in
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import GET_AND_POST, POST, Visit, page
from memory_site.web.rendering import render_markdown
from operations.documents import listing
from operations.documents.drafts import DraftReply, save_draft
from operations.documents.navigation import locate

REPLACES_TRASHED = "It replaces the document that was in the trash at this path, which is in its history."


@page(methods=GET_AND_POST, writes=True)
def new(visit: Visit) -> HttpResponse:
    if visit.request.method == "POST":
        return _save(visit, posted_form(visit.request.POST), is_new=True)
    path = text_in(visit, "path") or ROOT
    name = "" if path.endswith("/") else drop_extension(name_of(path))
    return _editor(visit, Form(path=path, fields=Fields(content=name and f"# {name}\n\n")), is_new=True)


@page(methods=GET_AND_POST, writes=True)
def edit(visit: Visit, path: str) -> HttpResponse:
    if visit.request.method == "POST":
        return _save(visit, posted_form(visit.request.POST, path=path), is_new=False)
    try:
        document = visit.run(locate, path=path, must_exist=True).document
    except NotFound as refusal:
        # Only the tab knows whether it has a draft, so it gets a hidden form to put one into.
        form = Form(path=clean_path(path), fields=Fields())
        return _editor(visit, form, is_new=False, absence=refusal.message, status=refusal.status)
    assert document
    return _editor(visit, open_form(document), is_new=False, document=document)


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
    choices = link_choices(visit, text_in(visit, "q"), source=text_in(visit, "path") or ROOT)
    return JsonResponse({"choices": choices})


@page(writes=True)
def complete_tag(visit: Visit) -> HttpResponse:
    typed = fold(text_in(visit, "q").lstrip("#"))
    tags = [tag for tag in visit.run(listing.tags).tags if typed in fold(tag.name)]
    tags.sort(key=lambda tag: not fold(tag.name).startswith(typed))
    choices = [{"value": tag.name, "label": tag.name, "hint": tag.count} for tag in tags[:COMPLETIONS]]
    return JsonResponse({"choices": choices})


def _save(visit: Visit, form: Form, *, is_new: bool) -> HttpResponse:
    try:
        saved = visit.run(save_draft, **save_arguments(form))
    except Refusal as refusal:
        return _editor(visit, form, is_new=is_new, problem=refusal.message)
    if saved.questions:
        places = [(one, *marked_words(one.mine, one.theirs)) for one in saved.questions]
        return _editor(visit, form, is_new=is_new, conflict=saved, places=places)
    announce(visit, _notice(saved), reply=saved)
    response = visit.redirect("document", saved.path)
    # With this the page can go on from the saved draft, if more has been typed by the time it arrives.
    response["X-Saved"] = json.dumps({"document": saved.document, "version": saved.version})
    return response


def _notice(saved: DraftReply) -> str:
    meanwhile = saved.meanwhile
    is_unchanged = saved.action == "unchanged"
    if meanwhile.is_repeat or (is_unchanged and meanwhile.is_path_taken):
        return "Nothing was changed, because this has been saved already."
    unchanged = "There was nothing of yours to save." if meanwhile.edited_by else "Nothing had changed."
    sentences = [unchanged if is_unchanged else f"Saved as version {saved.version}."]
    if names := get_text_list(list(meanwhile.edited_by), "and"):
        sentences.append(f"{'It has' if is_unchanged else 'Merged with'} the changes by {names}.")
    if meanwhile.is_moved:
        sentences.append(f"The document has moved to {saved.path}.")
    if meanwhile.deleted_by:
        sentences.append(f"{meanwhile.deleted_by} had deleted it, so it is back from the trash.")
    if saved.action == "created" and saved.version > 1:
        sentences.append(REPLACES_TRASHED)
    if meanwhile.is_purged:
        sentences.append("The document that you opened had been destroyed, with its history.")
    return " ".join(sentences)


def _editor(visit: Visit, form: Form, *, is_new: bool, **context: Any) -> HttpResponse:
    # Under htmx the form stays as it is, so that nothing typed can be lost.
    template = "documents/editor_problem.html" if visit.wants_fragment else "documents/editor.html"
    context["largest_attachment"] = MAX_ATTACHMENT_BYTES
    return visit.render(template, form=form, is_new=is_new, here=ROOT if is_new else form.path, **context)
