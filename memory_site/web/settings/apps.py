"""The apps that people have let in with OAuth. A member sees their own, and the owner everyone's."""

from typing import cast

from django.contrib.auth.models import User
from django.http import HttpResponse

from memory_site.server.oauth_resources import MCP
from memory_site.server.origins import own_origin
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import POST, Visit, page
from spaces.grants import grants_managed_by, revoke_grant


@page()
def apps(visit: Visit) -> HttpResponse:
    grants = grants_managed_by(cast(User, visit.user), visit.access.space)
    return visit.render("settings/apps.html", grants=grants, url=own_origin(visit.request.headers) + MCP)


@page(methods=POST)
def disconnect(visit: Visit) -> HttpResponse:
    name = visit.request.POST.get("name", "")
    revoke_grant(visit.access.space, cast(User, visit.user), name=name)
    announce(visit, f"Disconnected {name}. What it wrote stays.")
    return visit.redirect("apps")
