"""Making and revoking the tokens of agents."""

from typing import Any

from django.http import HttpResponse
from django.views.decorators.cache import never_cache

from base.errors import Conflict, Forbidden, InvalidArgument, InvalidPath
from memory_site.cli.connecting.clients import CLIENTS, Http
from memory_site.server.origins import own_origin
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import GET_AND_POST, POST, Visit, page
from spaces.tokens import create_token, list_tokens, revoke_token


def client_configuration(visit: Visit, secret: str = "YOUR_TOKEN") -> dict[str, object]:
    """What `memory connect` prints. Not its stdio entry, which tells of the server's disk and settings."""
    connection = Http(f"{own_origin(visit.request.headers)}/mcp", secret)
    snippets = [(client, client.snippet(connection)) for client in CLIENTS.values() if client.url_key]
    return {"url": connection.url, "snippets": snippets}


@never_cache
@page(methods=GET_AND_POST)
def tokens(visit: Visit) -> HttpResponse:
    form, context = visit.request.POST, dict[str, Any]()
    if not visit.is_owner:
        if visit.request.method == "POST":
            raise Forbidden("Only the owner can make tokens.")
        return visit.redirect("account")
    if visit.request.method == "POST":
        try:
            context = _create(visit)
        except (Conflict, InvalidArgument, InvalidPath) as refusal:
            if visit.wants_fragment:
                raise
            context = {"problem": refusal.message, "typed": form}
    if visit.wants_fragment:
        return visit.render("settings/new_token.html", **context)
    context.setdefault("configuration", client_configuration(visit))
    return visit.render("settings/tokens.html", tokens=list_tokens(visit.access.space), **context)


@page(methods=POST, owner=True)
def revoke(visit: Visit) -> HttpResponse:
    name = visit.request.POST.get("name", "")
    revoke_token(visit.access.space, name=name)
    announce(visit, f"Revoked the token {name}.")
    return visit.redirect("settings")


def _create(visit: Visit) -> dict[str, object]:
    form = visit.request.POST
    name, rights = form.get("name", ""), form.get("rights")
    secret = create_token(
        visit.access.space,
        name=name,
        read_only=rights == "read",
        allow_purge=rights == "purge",
        folder=form.get("folder", ""),
    )
    return {"name": name, "secret": secret, "configuration": client_configuration(visit, secret)}
