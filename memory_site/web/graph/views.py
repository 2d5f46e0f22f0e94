"""The graph's pages: the overview, a node with its neighbours, and the panel beside a document."""

from typing import Any

from django.http import HttpResponse

from base.errors import InvalidArgument, NotFound
from memory_site.web.frame.forms import Pager, attempt, texts_in
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import POST, Visit, page
from memory_site.web.graph.picture import draw
from operations.graph.drawings import MISSING
from operations.graph.neighbourhood import neighbourhood
from operations.graph.overview import complete
from operations.graph.overview import overview as graph_overview
from operations.graph.updating import GraphUpdateReply, graph_update

_ADDING = ("Added the relation.", "That relation exists already.")
_REMOVING = (
    "Removed the relation.",
    "Nothing changed. That relation is gone, or one of its ends was renamed.",
)


@page()
def overview(visit: Visit) -> HttpResponse:
    filters, pager = texts_in(visit, ("query", "type")), Pager.of(visit)
    reply, problem = attempt(visit.run, graph_overview, **filters | pager.arguments)
    return visit.render(
        "graph/overview.html",
        status=400 if problem else 200,
        reply=reply,
        problem=problem,
        picture=reply and draw(reply.drawing),
        filters=filters,
        pager=pager,
    )


@page()
def node(visit: Visit) -> HttpResponse:
    return _node_page(visit)


def _node_page(visit: Visit, **context: Any) -> HttpResponse:
    given, pager = visit.request.GET, Pager.of(visit)
    name, depth = given.get("name", ""), 2 if given.get("depth") == "2" else 1
    reply = visit.run(neighbourhood, node=name, depth=depth, **pager.arguments)
    picture = draw(reply.drawing)
    return visit.render(
        "graph/node.html", reply=reply, picture=picture, name=name, depth=depth, pager=pager, **context
    )


@page(methods=POST, writes=True)
def change_relation(visit: Visit) -> HttpResponse:
    """Add or delete a relation. A button holds it as JSON, as a form would alter line breaks in names."""
    form, name = visit.request.POST, visit.request.GET.get("name", "")
    if pressed := next((field for field in ("relations", "deleteRelations") if field in form), None):
        reply = visit.run(graph_update, **{pressed: f"[{form[pressed]}]"})
    else:
        added, problem = attempt(_add_relation, visit, name)
        if added is None:
            return _node_page(visit, status=400, problem=problem, typed=form)
        reply = added
    done, needless = _REMOVING if pressed == "deleteRelations" else _ADDING
    announce(visit, done if reply.recorded_as else needless, reply=reply)
    return visit.redirect("graph_node", name=name)


def _add_relation(visit: Visit, name: str) -> GraphUpdateReply:
    kind, to = (visit.request.POST.get(field, "").strip() for field in ("type", "to"))
    if not (kind and to):
        raise InvalidArgument("A relation needs a type and the name of the entity that it leads to.")
    reply = visit.run(graph_update, relations=[{"from": name, "to": to, "relationType": kind}])
    for end in dict.fromkeys([name, to]):
        if visit.run(neighbourhood, node=end, depth=0, limit=1).centre.kind == MISSING:
            reply.warnings.append(f"No entity is named “{end[:80]}”, so the graph shows only that name.")
    return reply


@page(writes=True)
def complete_relation(visit: Visit) -> HttpResponse:
    given = visit.request.GET
    field, text = ("name", given["to"]) if "to" in given else ("type", given.get("type", ""))
    return visit.render(
        "graph/choices.html", choices=visit.run(complete, field=field, text=text.strip()).choices
    )


@page()
def document_panel(visit: Visit) -> HttpResponse:
    try:
        reply = visit.run(
            neighbourhood, node=visit.request.GET.get("path", ""), isPath=True, depth=0, limit=8
        )
    except NotFound:  # The task, or a document that has just gone.
        return HttpResponse()
    return visit.render("graph/document_panel.html", reply=reply)
