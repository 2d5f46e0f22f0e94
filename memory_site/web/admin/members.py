"""The members of spaces in the admin."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from memory_site.web.admin.deeds import DELETE, Deed
from memory_site.web.admin.filters import by_space
from memory_site.web.admin.forms import RecordForm
from memory_site.web.admin.history import ledger_items
from memory_site.web.admin.records import RecordAdmin
from memory_site.web.frame.visits import Visit
from operations.access.members import add_member, change_role, delete_account, remove_member
from operations.access.passwords import set_password
from operations.core.together import Calls
from spaces.actors import PREFIXES
from spaces.models import Actor, Member


def _password_field(help_text: str) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(required=False, strip=False, widget=widget, help_text=help_text)


class MemberForm(RecordForm):
    only_for_adding = ("name", "password")
    only_for_changing = ("new_password",)

    name = forms.CharField()
    role = forms.ChoiceField(choices=Member.Role.choices)
    password = _password_field("For a new user. Leave it blank for someone who has an account.")
    new_password = _password_field("Leave it blank to keep theirs. A new one logs them out everywhere.")


def _account_fate(member: Member) -> str:
    spaces = ", ".join(member.user.memberships.order_by("space").values_list("space__name", flat=True))
    return (
        f"The account {member.user} is deleted, with its password, its connected apps and its "
        f"role in: {spaces}. What they wrote keeps their name."
    )


class MemberAdmin(RecordAdmin):
    record_model = Member
    record_form = MemberForm
    is_in_ledger = False
    deeds = (
        Deed(
            name=DELETE,
            label="Remove from the space",
            applies=lambda member: True,
            perform=lambda calls, member: calls.run(remove_member, name=member.user.username),
            fate=lambda member: f"{member.user} can no longer open the space. Their account stays.",
            done="Removed {}.",
            warning="The apps that they connected to the space are disconnected for good.",
        ),
        Deed(
            name="delete_account",
            label="Delete the account",
            applies=lambda member: True,
            perform=lambda calls, member: calls.run(delete_account, name=member.user.username),
            fate=_account_fate,
            done="Deleted the account of {}.",
            warning="This cannot be undone.",
            is_for_many=False,
        ),
    )
    history_note = "These are the member's own changes in this space. Changes of role are not recorded."

    list_display = ("user", "space", "role", "last_login")
    list_filter = (by_space(), "role")
    search_fields = ("user__username",)
    search_help_text = "Searches names. The owner writes in every space, and is not listed."
    ordering = ("user__username", "space")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Member]:
        return Member.objects.filter(space__is_demo=False).select_related("user", "space")

    @admin.display(ordering="user__last_login")
    def last_login(self, member: Member) -> Any:
        return member.user.last_login

    def name_of(self, member: Member) -> str:
        return f"the member {member.user}"

    def facts(self, visit: Visit, member: Member) -> Mapping[str, object]:
        return {"Last login": member.user.last_login or "Never"}

    def values_of(self, member: Member) -> dict[str, Any]:
        return {"role": member.role}

    def add(self, calls: Calls, values: dict[str, Any]) -> Member:
        members = calls.access.query(Member)
        return members.get(user__username=calls.run(add_member, **values).member.name)

    def change(self, calls: Calls, member: Member, changes: dict[str, Any]) -> Member:
        if "new_password" in changes:  # First, because it is the one that may be refused.
            calls.run(set_password, user=member.user.username, password=changes["new_password"])
        if "role" in changes:
            calls.run(change_role, name=member.user.username, role=changes["role"])
        return member

    def history(self, member: Member) -> QuerySet[Any]:
        name = PREFIXES[Actor.Kind.USER] + member.user.username
        return ledger_items().filter(space=member.space_id, change__actor__name=name)
