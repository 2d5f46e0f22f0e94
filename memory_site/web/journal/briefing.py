"""The preview of a briefing."""

from django.http import HttpResponse

from mcp_bridge.paging import OffsetPaging
from memory_site.web.frame.forms import attempt, texts_in
from memory_site.web.frame.visits import Visit, page
from operations.briefing import personas
from operations.briefing.context import ContextReply, context


@page()
def briefing(visit: Visit) -> HttpResponse:
    given = texts_in(visit, ("query", "project", "persona", "session", "budget"))
    reply, problem = attempt(visit.run, context, **given)
    first = _first_part(reply) if reply else ""
    return visit.render(
        "journal/briefing.html",
        status=400 if problem else 200,
        reply=reply,
        first=first,
        rest=reply.text[len(first) :] if reply else "",
        problem=problem,
        given=given,
        personas=visit.run(personas.list_personas).personas,
    )


def _first_part(reply: ContextReply) -> str:
    """Give as much of the text as one reply of `memory_context` has room for."""
    return str(OffsetPaging("text").slice(reply.as_json(), 0)["text"])
