"""The settings pages for spaces, their members and one's own password."""

from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse

from base.addresses import in_space
from memory_site.web.frame.forms import attempt
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import GET_AND_POST, POST, Visit, page, redirect
from memory_site.web.login import client_address, new_password
from operations.access import members as membership
from operations.access import spaces as operations
from operations.access.passwords import change_password, own_account


@page(methods=GET_AND_POST, owner=True)
def spaces(visit: Visit) -> HttpResponse:
    problem = ""
    if visit.request.method == "POST":
        name = visit.request.POST.get("name", "").strip()
        space, problem = attempt(visit.run, operations.create_space, name=name)
        if space:
            announce(visit, f"You are now in the new space {space.name}.")
            return redirect(visit.request, in_space(space.name))
    return visit.render("settings/spaces.html", problem=problem)


@page(methods=GET_AND_POST)
def members(visit: Visit) -> HttpResponse:
    problem = ""
    if visit.request.method == "POST":
        fields = {name: visit.request.POST.get(name, "") for name in ("name", "role", "password")}
        reply, problem = attempt(visit.run, membership.set_member, **fields)
        if reply:
            announce(visit, f"{reply.member.name} is a {reply.member.role} of {visit.access.space.name}.")
            return visit.redirect("members")
    listed = visit.run(membership.list_members).members
    return visit.render("settings/members.html", members=listed, problem=problem)


@page(methods=POST)
def remove_member(visit: Visit) -> HttpResponse:
    name = visit.request.POST.get("name", "")
    visit.run(membership.remove_member, name=name)
    announce(visit, f"{name} is no longer a member of {visit.access.space.name}.")
    return visit.redirect("members")


@page(methods=GET_AND_POST)
def account(visit: Visit) -> HttpResponse:
    problem = ""
    if visit.request.method == "POST":
        _, problem = attempt(_change_password, visit)
        if not problem:
            announce(visit, "Your password is changed, and your other logins have ended.")
            return visit.redirect("account")
    is_configured = visit.look_up(own_account).password_is_configured
    return visit.render("settings/account.html", is_configured=is_configured, problem=problem)


def _change_password(visit: Visit) -> None:
    request = visit.request
    current, password = request.POST.get("current", ""), new_password(request)
    visit.run(change_password, current=current, password=password, address=client_address(request))
    update_session_auth_hash(request, visit.access.require_user())
