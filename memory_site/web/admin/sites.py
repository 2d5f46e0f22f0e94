"""The admin's site: who may enter, and its first page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse

from base.database_errors import database_errors
from base.errors import Forbidden, InvalidArgument, Refusal, Unauthorized
from memory_site.web.admin.history import events_of, ledger_items
from memory_site.web.frame.errors import refusal_page
from memory_site.web.frame.visits import LOGIN_ENDED, is_htmx, redirect
from spaces.tenancy import get_space

LATEST_CHANGES = 10


class Site(admin.AdminSite):
    site_header = site_title = "Memory admin"
    index_title = "All spaces"
    index_template = "admin/overview.html"
    enable_nav_sidebar = False  # The lists need the room.

    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_superuser

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        @wraps(view)
        def answer(request: HttpRequest, *parts: Any, **named: Any) -> Any:
            try:
                if "%00" in request.get_full_path():  # Django would pass it on to the database in a filter.
                    raise InvalidArgument("An address may not hold a NUL character.")
                with database_errors():
                    get_space()  # On a new installation, this makes the default space.
                    return view(request, *parts, **named)
            except Refusal as refusal:
                return refusal_page(request, refusal)

        guarded = super().admin_view(answer, cacheable)

        @wraps(guarded)
        def answer_the_script(request: HttpRequest, *parts: Any, **named: Any) -> Any:
            """static/js/forms.js sends the forms, and leaves the page only when it is told to."""
            if is_htmx(request) and not request.user.is_authenticated:
                return refusal_page(request, Unauthorized(LOGIN_ENDED))
            response = guarded(request, *parts, **named)
            return redirect(request, response.url) if isinstance(response, HttpResponseRedirect) else response

        return answer_the_script

    def index(self, request: HttpRequest, extra_context: Any = None) -> TemplateResponse:
        """List the ledger's latest items in the place of Django's log, which knows nothing of agents."""
        latest = ledger_items().filter(space__is_demo=False)[:LATEST_CHANGES]
        return super().index(request, {"events": events_of(latest)})

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Redirect to Memory's login page, because Django's own form has no limit on attempts."""
        if self.has_permission(request):
            return HttpResponseRedirect(reverse("admin:index"))
        if request.user.is_authenticated:
            return refusal_page(request, Forbidden("The admin is for the owner alone."))
        return HttpResponseRedirect(reverse("login", query={"next": request.GET.get("next", "/admin/")}))

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return HttpResponseRedirect(reverse("account"))
