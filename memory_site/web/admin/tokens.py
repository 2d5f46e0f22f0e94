"""Agents' tokens in the admin. One is made and revoked, and never edited."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from memory_site.web.admin.deeds import DELETE, Deed
from memory_site.web.admin.filters import by_space, by_state
from memory_site.web.admin.forms import RecordForm
from memory_site.web.admin.history import ledger_items
from memory_site.web.admin.kinds import Secret
from memory_site.web.admin.records import RecordAdmin
from memory_site.web.frame.visits import Visit
from operations.access.tokens import create_token, revoke_token
from operations.core.together import Calls
from spaces.models import Space, Token


class TokenForm(RecordForm):
    name = forms.CharField(help_text="The agent's changes are recorded under this name.")
    rights = forms.ChoiceField(
        choices=[("write", "Read and write"), ("read", "Read only"), ("purge", "Read, write and purge")]
    )
    folder = forms.CharField(required=False, help_text="Limits it to the documents in this folder.")
    project = forms.CharField(required=False, help_text="Or limits it to this project and what is general.")


class TokenAdmin(RecordAdmin):
    record_model = Token
    record_form = TokenForm
    is_in_ledger = False
    deeds = (
        Deed(
            name=DELETE,
            label="Revoke",
            applies=lambda token: token.revoked_at is None,
            perform=lambda calls, token: calls.run(revoke_token, name=token.actor.name),
            fate=lambda token: f"The token {token.actor.name} stops working. What it wrote stays.",
            done="Revoked {}.",
            why_not="revoked already",
            warning="This cannot be undone. The agent will need a new token.",
        ),
    )
    history_note = "These are the changes that were made with this token."

    list_display = ("name", "space", "rights", "created_at", "last_used_at", "revoked_at")
    list_filter = (
        by_space("actor__space"),
        by_state(live=Q(revoked_at=None), revoked=Q(revoked_at__isnull=False)),
        "read_only",
        "allow_purge",
    )
    search_fields = ("actor__name", "folder", "project")
    search_help_text = "Searches names, folders and projects."
    ordering = ("-pk",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Token]:
        return Token.objects.filter(actor__space__is_demo=False).select_related("actor__space")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display(ordering="actor__key")
    def name(self, token: Token) -> str:
        return token.actor.name

    @admin.display(ordering="actor__space")
    def space(self, token: Token) -> Space:
        return token.actor.space

    def space_of(self, token: Token) -> Space:
        return token.actor.space

    def name_of(self, token: Token) -> str:
        return f"the token {token.actor.name}"

    def facts(self, visit: Visit, token: Token) -> Mapping[str, object]:
        return {
            "Rights": token.rights,
            "Created": token.created_at,
            "Last used": token.last_used_at or "Never",
            "Revoked": token.revoked_at,
        }

    def why_read_only(self, token: Token) -> str:
        return (
            "A token's rights never change, so a secret that was given out cannot gain any. "
            "For other rights, revoke it and add one with the same name."
        )

    def add(self, calls: Calls, values: dict[str, Any]) -> Secret:
        rights = values.pop("rights")
        made = calls.run(create_token, read_only=rights == "read", allow_purge=rights == "purge", **values)
        return Secret(f"the token {values['name']}", made.secret)

    def history(self, token: Token) -> QuerySet[Any]:
        # Its name may have belonged to another token before it, or after it.
        items = ledger_items().filter(change__actor=token.actor, change__at__gte=token.created_at)
        return items.filter(change__at__lte=token.revoked_at) if token.revoked_at else items
