"""A document's versions, and taking back what someone did."""

import json
from typing import Any

from django.http import HttpResponse
from django.utils import timezone

from base.errors import InvalidArgument, NotFound
from base.paths import clean_path
from base.times import format_time, parse_time
from documents.history.reversals import Revision
from documents.history.versions import get_version, list_changes, revision_at, revisions_around
from documents.lookup import get_document
from memory_site.web.documents.diffs import word_diff
from memory_site.web.frame.inputs import number_in, text_in
from memory_site.web.frame.notices import announce, counted
from memory_site.web.frame.visits import GET_AND_POST, Visit, page, redirect
from memory_site.web.login import next_address
from operations.documents import history as operations
from operations.undo import undo as undo_operation
from spaces.actors import list_actors

SHOWN_VERSIONS = 40
SHOWN_PATHS = 500


@page()
def history(visit: Visit, path: str) -> HttpResponse:
    document = get_document(visit.access, clean_path(path), trashed=True)
    reply = visit.run(operations.history, path=path, cursor=text_in(visit, "cursor"), limit=SHOWN_VERSIONS)
    version = get_version(document, number_in(visit, "version") or document.version)
    before, after = revisions_around(document, version)
    if against := number_in(visit, "against"):
        before = revision_at(document, against)
    before = before or Revision(path=after.path, content="")
    return visit.render(
        "history/history.html",
        document=document,
        here=document.path,
        versions=reply,
        version=version,
        against=against,
        diff=word_diff(before.content, after.content),
        fields_diff=word_diff(_fields(before), _fields(after)),
    )


@page(methods=GET_AND_POST, writes=True)
def undo(visit: Visit) -> HttpResponse:
    if visit.request.method == "POST":
        return _undo(visit)
    actor, since = text_in(visit, "actor"), text_in(visit, "since") or "1h"
    context: dict[str, Any] = {"actors": list_actors(visit.access.space), "actor": actor, "since": since}
    if actor:
        try:
            # Fixed here, so that "1h" means the same when the button is pressed as it did in the preview.
            moment = format_time(parse_time(since))
            reply = visit.run(undo_operation, actor=actor, since=moment, dry_run=True)
            context |= {"moment": moment, "preview": reply, "shown": f":{SHOWN_PATHS}"}
        except ValueError as error:
            context["problem"] = f"That is no time: {error}."
        except (InvalidArgument, NotFound) as refusal:
            context["problem"] = refusal.message
    return visit.render("history/undo.html", **context)


def _undo(visit: Visit) -> HttpResponse:
    form, started = visit.request.POST, timezone.now()
    actor, since = form.get("actor", ""), form.get("since", "")
    if _has_acted_since(visit, form.get("until", "")):
        announce(visit, "You have changed more since then. This is all that would be taken back.")
        return visit.redirect("undo", actor=actor, since=since)
    reply = visit.run(undo_operation, actor=actor, since=since)
    reply.warnings += [f"{skipped.path} stays: {skipped.reason}" for skipped in reply.skipped]
    text = f"Took back the changes to {counted(len(reply.reverted), 'item')}."
    announce(visit, text, undo_since=started if reply.reverted else None, reply=reply)
    return redirect(visit.request, next_address(visit.request, otherwise=visit.url("home")))


def _has_acted_since(visit: Visit, until: str) -> bool:
    """The Undo of a notice is for one change, and must not take along what came later in another tab."""
    try:
        later = parse_time(until)
    except ValueError:
        return False
    return list_changes(visit.access, actor=visit.access.actor.name, since=later).exists()


def _fields(revision: Revision) -> str:
    fields = {"path": revision.path, **dict(sorted(revision.given.items()))}
    return "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
