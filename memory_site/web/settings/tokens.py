"""The settings pages for the tokens of agents, and for the apps that people have connected with OAuth."""

from typing import Any

from django.http import HttpResponse

from memory_site.cli.connecting.clients import CLIENTS, Http
from memory_site.server.oauth_resources import MCP, is_served
from memory_site.server.origins import own_origin
from memory_site.web.frame.forms import attempt
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import GET_AND_POST, POST, Visit, page
from operations.access.apps import ConnectedApp, disconnect_app, list_apps
from operations.access.tokens import create_token, list_tokens, revoke_token


def client_configuration(visit: Visit, secret: str = "YOUR_TOKEN") -> dict[str, object]:
    """Give what `memory connect` prints, but no stdio entry, as it shows the server's paths and settings."""
    connection = Http(f"{own_origin(visit.request.headers)}/mcp", secret)
    snippets = [(client, client.snippet(connection)) for client in CLIENTS.values() if client.url_key]
    return {"url": connection.url, "snippets": snippets}


@page(methods=GET_AND_POST)
def tokens(visit: Visit) -> HttpResponse:
    form, context = visit.request.POST, dict[str, Any]()
    if visit.request.method == "POST":
        if visit.wants_fragment:  # The welcome page asks, and shows a refusal as a notice.
            return visit.render("settings/new_token.html", **_create(visit))
        created, problem = attempt(_create, visit)
        context = created or {"problem": problem, "typed": form}
    elif not visit.access.can_manage:
        return visit.redirect("account")
    context.setdefault("configuration", client_configuration(visit))
    return visit.render("settings/tokens.html", tokens=visit.look_up(list_tokens).tokens, **context)


@page(methods=POST)
def revoke(visit: Visit) -> HttpResponse:
    name = visit.request.POST.get("name", "")
    visit.run(revoke_token, name=name, id=visit.request.POST.get("id"))
    announce(visit, f"Revoked the token {name}.")
    return visit.redirect("settings")


def _create(visit: Visit) -> dict[str, Any]:
    form = visit.request.POST
    name, rights = form.get("name", ""), form.get("rights")
    secret = visit.run(
        create_token,
        name=name,
        read_only=rights == "read",
        allow_purge=rights == "purge",
        folder=form.get("folder"),
        project=form.get("project"),
    ).secret
    return {"name": name, "secret": secret, "configuration": client_configuration(visit, secret)}


@page()
def apps(visit: Visit) -> HttpResponse:
    url = own_origin(visit.request.headers) + MCP
    listed = [(app, _obstacle(app)) for app in visit.run(list_apps).apps]
    return visit.render("settings/apps.html", apps=listed, url=url)


def _obstacle(app: ConnectedApp) -> str:
    """Say why an app's tokens are refused although its grant has not ended, if they are."""
    if not app.user_has_access:
        return f"{app.allowed_by} can no longer open this space."
    if not is_served(app.resource):
        return f"It was allowed for {app.resource}, which is no longer this server's address."
    return ""


@page(methods=POST)
def disconnect(visit: Visit) -> HttpResponse:
    name = visit.request.POST.get("name", "")
    visit.run(disconnect_app, name=name)
    announce(visit, f"Disconnected {name}. What it wrote stays.")
    return visit.redirect("apps")
