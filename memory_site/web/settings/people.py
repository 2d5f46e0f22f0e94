"""Spaces, their members, and one's own password."""

from typing import cast

from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import User
from django.http import HttpResponse

from base.errors import Conflict, InvalidArgument, Unauthorized
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import GET_AND_POST, POST, Visit, page
from memory_site.web.login import client_address, new_password, remember_space
from spaces import members as membership
from spaces import passwords
from spaces.tenancy import create_space


@page(methods=GET_AND_POST, owner=True)
def spaces(visit: Visit) -> HttpResponse:
    if visit.request.method != "POST":
        return visit.render("settings/spaces.html")
    try:
        space = create_space(visit.request.POST.get("name", "").strip())
    except (Conflict, InvalidArgument) as refusal:
        return visit.render("settings/spaces.html", problem=refusal.message)
    announce(visit, f"You are now in the new space {space.name}.")
    return remember_space(visit.redirect("home"), space)


@page(methods=GET_AND_POST, owner=True)
def members(visit: Visit) -> HttpResponse:
    form, space, problem = visit.request.POST, visit.access.space, ""
    if visit.request.method == "POST":
        try:
            fields = {name: form.get(name, "") for name in ("name", "role", "password")}
            member = membership.set_member(space, **fields)
        except (Conflict, InvalidArgument) as refusal:
            problem = refusal.message
        else:
            announce(visit, f"{member.user.username} is a {member.role} of {space.name}.")
            return visit.redirect("members")
    return visit.render("settings/members.html", members=membership.list_members(space), problem=problem)


@page(methods=POST, owner=True)
def remove_member(visit: Visit) -> HttpResponse:
    name = visit.request.POST.get("name", "")
    membership.remove_member(visit.access.space, name=name)
    announce(visit, f"{name} is no longer a member of {visit.access.space.name}.")
    return visit.redirect("members")


@page(methods=GET_AND_POST)
def account(visit: Visit) -> HttpResponse:
    request, user, problem = visit.request, cast(User, visit.user), ""
    if request.method == "POST":
        try:
            passwords.check_login(
                user.username, request.POST.get("current", ""), address=client_address(request)
            )
            passwords.set_password(user, new_password(request))
        except Unauthorized:
            problem = "The current password is wrong."
        except (Conflict, InvalidArgument) as refusal:
            problem = refusal.message
        else:
            update_session_auth_hash(request, user)
            announce(visit, "Your password is changed, and your other logins have ended.")
            return visit.redirect("account")
    is_configured = passwords.has_configured_password(user)
    return visit.render("settings/account.html", is_configured=is_configured, problem=problem)
