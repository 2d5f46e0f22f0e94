"""The settings page on which the owner creates, renames and deletes spaces."""

from django.http import HttpResponse
from django.urls import reverse

from base.addresses import in_space
from memory_site.web.frame.forms import attempt
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import GET_AND_POST, POST, Visit, page, redirect
from operations.access import spaces as operations


@page(methods=GET_AND_POST, owner=True)
def spaces(visit: Visit) -> HttpResponse:
    problem = ""
    if visit.request.method == "POST":
        space, problem = attempt(visit.run, operations.create_space, name=_typed_name(visit))
        if space:
            announce(visit, f"You are now in the new space {space.name}.")
            return redirect(visit.request, in_space(space.name))
    is_permanent = operations.is_permanent(visit.access)
    contents = None if is_permanent else visit.look_up(operations.read_space_deletion)
    return visit.render("settings/spaces.html", contents=contents, problem=problem)


@page(methods=POST)
def rename(visit: Visit) -> HttpResponse:
    space = visit.run(operations.rename_space, name=_typed_name(visit))
    announce(visit, f"This space is named {space.name}.", reply=space)
    return redirect(visit.request, in_space(space.name, reverse("spaces")))


@page(methods=POST)
def delete(visit: Visit) -> HttpResponse:
    gone = visit.run(
        operations.delete_space, name=_typed_name(visit), holding=visit.request.POST.get("holding")
    )
    announce(visit, f"Deleted the space {gone.name}, which held {gone.summary}.", reply=gone)
    remaining = next(space for space in visit.spaces if space != visit.access.space)
    return redirect(visit.request, in_space(remaining.name, reverse("spaces")))


def _typed_name(visit: Visit) -> str:
    return visit.request.POST.get("name", "").strip()
