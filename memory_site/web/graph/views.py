"""The graph's pages: the overview, a node with its neighbours, and the panel beside a document."""

from django.http import HttpResponse

from base.errors import InvalidArgument, NotFound
from memory_site.web.frame.forms import Pager, attempt, texts_in
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import POST, Visit, page
from memory_site.web.graph.picture import draw
from operations.graph import maps
from operations.graph.updating import graph_update


@page()
def overview(visit: Visit) -> HttpResponse:
    filters, pager = texts_in(visit, ("query", "type")), Pager.of(visit)
    reply, problem = attempt(visit.run, maps.overview, **filters | pager.arguments)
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
    given, pager = visit.request.GET, Pager.of(visit)
    depth = 2 if given.get("depth") == "2" else 1
    reply = visit.run(maps.neighbourhood, node=given.get("name", ""), depth=depth, **pager.arguments)
    return visit.render("graph/node.html", reply=reply, picture=draw(reply.drawing), depth=depth, pager=pager)


@page(methods=POST, writes=True)
def change_relation(visit: Visit) -> HttpResponse:
    """Add or delete a relation. A button holds it as JSON, as a form would alter line breaks in names."""
    form, name = visit.request.POST, visit.request.GET.get("name", "")
    if pressed := next((field for field in ("relations", "deleteRelations") if field in form), None):
        reply = visit.run(graph_update, **{pressed: f"[{form[pressed]}]"})
    elif (kind := form.get("type", "").strip()) and (to := form.get("to", "").strip()):
        reply = visit.run(graph_update, relations=[{"from": name, "to": to, "relationType": kind}])
    else:
        raise InvalidArgument("A relation needs a type and the name of the entity that it leads to.")
    done = "Removed the relation." if pressed == "deleteRelations" else "Added the relation."
    announce(visit, done if reply.recorded_as else "It is like that already.", reply=reply)
    return visit.redirect("graph_node", name=name)


@page()
def document_panel(visit: Visit) -> HttpResponse:
    try:
        reply = visit.run(maps.neighbourhood, node=visit.request.GET.get("path", ""), limit=8)
    except NotFound:  # The task, or a document that has just gone.
        return HttpResponse()
    return visit.render("graph/document_panel.html", reply=reply)
