"""The settings pages for a space's members, for a member's account, and for one's own."""

from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse

from memory_site.web.frame.forms import attempt, text_in
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import GET_AND_POST, POST, Visit, page
from memory_site.web.login import client_address, new_password
from operations.access import members as operations
from operations.access import passwords


@page(methods=GET_AND_POST)
def members(visit: Visit) -> HttpResponse:
    problem = ""
    if visit.request.method == "POST":
        reply, problem = attempt(
            visit.run, operations.add_member, **_fields(visit, "name", "role", "password")
        )
        if reply:
            return _announce_role(visit, reply.member)
    listed = visit.run(operations.list_members).members
    here = {member.name for member in listed}
    others = [one for one in visit.look_up(operations.list_accounts).accounts if one.name not in here]
    return visit.render("settings/members.html", members=listed, others=others, problem=problem)


@page(methods=POST)
def change_role(visit: Visit) -> HttpResponse:
    return _announce_role(visit, visit.run(operations.change_role, **_fields(visit, "name", "role")).member)


@page(methods=POST)
def remove_member(visit: Visit) -> HttpResponse:
    name = visit.request.POST.get("name", "")
    visit.run(operations.remove_member, name=name)
    announce(visit, f"{name} is no longer a member of {visit.access.space.name}. Their account stays.")
    return visit.redirect("members")


@page(methods=GET_AND_POST, owner=True)
def member_account(visit: Visit) -> HttpResponse:
    """Show another person's account, and reset its password. One's own takes the current password."""
    person = visit.run(passwords.read_account, user=text_in(visit, "name") or "owner")
    if person.is_owner:
        return visit.redirect("account")
    problem = ""
    if visit.request.method == "POST":
        _, problem = attempt(_reset_password, visit, person.name)
        if not problem:
            announce(visit, f"The password of {person.name} is set, and their logins have ended.")
            return visit.redirect("member_account", name=person.name)
    return visit.render("settings/member_account.html", person=person, problem=problem)


@page(methods=POST)
def delete_account(visit: Visit) -> HttpResponse:
    name = visit.request.POST.get("name", "")
    visit.run(operations.delete_account, name=name)
    announce(visit, f"Deleted the account of {name}. What they wrote stays.")
    return visit.redirect("members")


@page(methods=GET_AND_POST)
def account(visit: Visit) -> HttpResponse:
    problem = ""
    if visit.request.method == "POST":
        _, problem = attempt(_change_password, visit)
        if not problem:
            announce(visit, "Your password is changed, and your other logins have ended.")
            return visit.redirect("account")
    return visit.render("settings/account.html", person=visit.look_up(passwords.own_account), problem=problem)


def _fields(visit: Visit, *names: str) -> dict[str, str]:
    return {name: visit.request.POST.get(name, "") for name in names}


def _announce_role(visit: Visit, member: operations.MemberSummary) -> HttpResponse:
    announce(visit, f"{member.name} is a {member.role} of {visit.access.space.name}.")
    return visit.redirect("members")


def _reset_password(visit: Visit, name: str) -> None:
    visit.run(passwords.set_password, user=name, password=new_password(visit.request))


def _change_password(visit: Visit) -> None:
    request = visit.request
    current, password = request.POST.get("current", ""), new_password(request)
    visit.run(passwords.change_password, current=current, password=password, address=client_address(request))
    update_session_auth_hash(request, visit.access.require_user())
