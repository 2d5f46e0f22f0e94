"""The settings page that lists and disconnects the apps that people have connected with OAuth."""

from django.http import HttpResponse

from memory_site.server.oauth_resources import MCP
from memory_site.server.origins import own_origin
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import POST, Visit, page
from operations.access.apps import disconnect_app, list_apps


@page()
def apps(visit: Visit) -> HttpResponse:
    url = own_origin(visit.request.headers) + MCP
    return visit.render("settings/apps.html", apps=visit.run(list_apps).apps, url=url)


@page(methods=POST)
def disconnect(visit: Visit) -> HttpResponse:
    name = visit.request.POST.get("name", "")
    visit.run(disconnect_app, name=name)
    announce(visit, f"Disconnected {name}. What it wrote stays.")
    return visit.redirect("apps")
