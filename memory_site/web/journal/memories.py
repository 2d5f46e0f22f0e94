"""The list of lasting memories, and deleting and restoring one."""

from django.http import HttpResponse

from journal.ids import path_of
from memory_site.web.frame.forms import Pager, attempt, texts_in
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import POST, Visit, page
from memory_site.web.journal.entries import move_to_trash
from operations.documents import writing
from operations.journal.memories import list_memories


@page()
def memories(visit: Visit) -> HttpResponse:
    filters, pager = texts_in(visit, ("userId", "sessionId")), Pager.of(visit)
    reply, problem = attempt(visit.run, list_memories, **filters | pager.arguments)
    return visit.render(
        "journal/memories.html",
        status=400 if problem else 200,
        reply=reply,
        problem=problem,
        filters=filters,
        pager=pager,
    )


@page(methods=POST, writes=True)
def delete_memory(visit: Visit) -> HttpResponse:
    move_to_trash(visit, visit.request.POST.get("id", ""), noun="memory")
    return visit.redirect("memories", **texts_in(visit, ("userId", "sessionId", "offset")))


@page(methods=POST, writes=True)
def restore_memory(visit: Visit) -> HttpResponse:
    reply = visit.run(writing.restore, path=path_of(visit.request.POST.get("id", "")))
    announce(visit, "Restored the memory.", reply=reply)
    return visit.redirect("memories", **texts_in(visit, ("userId", "sessionId", "offset")))
