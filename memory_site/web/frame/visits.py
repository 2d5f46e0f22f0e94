"""Who is looking at a page: a person who has logged in, or a visitor of the demo.

@page()
def tags(visit: Visit) -> HttpResponse:
    return visit.render("documents/tags.html", tags=visit.run(listing.tags).tags)
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, cast
from urllib.parse import urlencode, urlsplit, urlunsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect

from base.addresses import in_space, without_space
from base.database_errors import database_errors
from base.errors import Forbidden, NotFound, Refusal, Unauthorized
from base.sessions import SESSION_PREFIX
from memory_site.server.exchange import CURRENT
from memory_site.web.demo import open_demo
from memory_site.web.frame.errors import refusal_page
from operations.core.operation import Operation, run
from operations.core.replies import Reply
from spaces.access import Access, demo_access, user_access
from spaces.models import Space
from spaces.tenancy import spaces_of

R = TypeVar("R", bound=Reply)
ViewFunction = Callable[..., HttpResponseBase]

DEMO_NAMESPACE = "demo"
LAST_SPACE = ""  # What an address without a space gives as its name.
SPACE_COOKIE = "memory_space"
LOGIN_ENDED = "Your login has ended. Log in again in another tab, and then repeat this."
GET, POST, GET_AND_POST = ("GET", "HEAD"), ("POST",), ("GET", "HEAD", "POST")


@dataclass
class PastTheEnd(Exception):
    """A list has no rows at the offset in the address, as after its last page has been emptied."""

    last_page: str


@dataclass(frozen=True)
class Visit:
    """One request for a page, with the access of whoever makes it and the spaces that they can switch to."""

    request: HttpRequest
    access: Access
    user: User | None  # None in the demo.
    spaces: list[Space]

    @property
    def is_demo(self) -> bool:
        return self.user is None

    @property
    def wants_fragment(self) -> bool:
        """Whether htmx asks for a part of a page. For a form, static/js/forms.js takes a whole one."""
        return is_htmx(self.request) and not cast(Any, self.request).htmx.boosted

    def run(self, operation: Operation[Any, R], /, **arguments: Any) -> R:
        return run(operation, self.access, arguments)

    def look_up(self, operation: Operation[Any, R], /, **arguments: Any) -> R:
        """Run an operation that only fills in a part of the page, such as the sidebar's tree.

        It is kept out of the request's log line, which names the page's main operation and its error.
        """
        outer = CURRENT.set(None)
        try:
            return self.run(operation, **arguments)
        finally:
            CURRENT.reset(outer)

    def url(self, name: str, /, *parts: object, **query: Any) -> str:
        """Give a page's address in this visit's space, or in the demo. Blank query values are left out."""
        address = reverse(name, args=[str(part).removeprefix("/") for part in parts])
        if self.is_demo:
            address = f"/{DEMO_NAMESPACE}{address}".removesuffix("/")
        else:
            address = in_space(self.access.space.name, address)
        given = {key: value for key, value in query.items() if value not in (None, "", [])}
        return f"{address}?{urlencode(given, doseq=True)}" if given else address

    def session_url(self, session: str, *, turn: int | None = None, query: str = "") -> str:
        """Give a session's address. Its id can be any text, so it is in the query string."""
        address = self.url("session", id=session, turn=turn, q=query)
        return address if turn is None else f"{address}#turn-{turn}"

    def path_url(self, path: str, *, turn: int | None = None, query: str = "") -> str:
        """Give the address of what a search has found. A session opens at the turn that matches the query."""
        if path.startswith(SESSION_PREFIX):
            return self.session_url(path.removeprefix(SESSION_PREFIX), turn=turn, query=query)
        return self.url("document", path)

    def render(self, template: str, /, *, status: int = 200, **context: Any) -> HttpResponse:
        context |= {"visit": self, "access": self.access}
        return render(self.request, template, context, status=status)

    def redirect(self, name: str, /, *parts: object, **query: Any) -> HttpResponse:
        return redirect(self.request, self.url(name, *parts, **query))


def page(
    *, methods: Collection[str] = GET, writes: bool = False, owner: bool = False
) -> Callable[[ViewFunction], ViewFunction]:
    """Make a view of a function that takes a `Visit`. A `Refusal` that it raises becomes an error page.

    Operations check their caller's rights themselves. `writes` and `owner` are for pages that a reader, or
    anyone but the owner, should not be shown at all.
    """

    def decorate(view: ViewFunction) -> ViewFunction:
        @require_http_methods(list(methods))
        @wraps(view)
        def answer(request: HttpRequest, space: str | None = None, **parts: Any) -> HttpResponseBase:
            visit = None
            try:
                with database_errors():
                    if not (visit := _begin_visit(request, space)):
                        return _ask_for_login(request)
                    if space == LAST_SPACE and request.method in GET:
                        return HttpResponseRedirect(
                            in_space(visit.access.space.name, request.get_full_path())
                        )
                    if owner:
                        visit.access.require_manager()
                    if writes:
                        visit.access.require_write()
                    response = view(visit, **parts)
                    if space:
                        _keep_track(visit, response, named=space)
                    return response
            except PastTheEnd as end:
                return HttpResponseRedirect(end.last_page)
            except Refusal as refusal:
                return refusal_page(request, refusal, render_framed=visit.render if visit else None)

        return answer

    return decorate


def is_htmx(request: HttpRequest) -> bool:
    return bool(cast(Any, request).htmx)


def redirect(request: HttpRequest, address: str) -> HttpResponse:
    return HttpResponseClientRedirect(address) if is_htmx(request) else HttpResponseRedirect(address)


def remember_space(response: HttpResponseBase, space_id: int) -> None:
    """Note the space that was opened last. An address that names none leads there."""
    response.set_cookie(
        SPACE_COOKIE,
        str(space_id),
        max_age=settings.SESSION_COOKIE_AGE,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def _keep_track(visit: Visit, response: HttpResponseBase, *, named: str) -> None:
    """Remember the space of a page that is opened, and correct an open page's address after a rename."""
    request, space = visit.request, visit.access.space
    if not is_htmx(request) and request.method in GET:
        remember_space(response, space.pk)
    elif is_htmx(request) and named != space.name:  # A reload could lead to the name's next holder.
        shown = urlsplit(request.headers.get("HX-Current-URL", "/"))
        address = in_space(space.name, without_space(shown.path))
        response.headers.setdefault("HX-Replace-Url", urlunsplit(("", "", address, shown.query, "")))


def _begin_visit(request: HttpRequest, named: str | None) -> Visit | None:
    if request.resolver_match and request.resolver_match.namespace == DEMO_NAMESPACE:
        if request.method not in GET:
            raise Forbidden("The demo is read-only.")
        return Visit(request, demo_access(open_demo()), None, [])
    if not isinstance(user := request.user, User):
        return None
    spaces = spaces_of(user)
    return Visit(request, user_access(user, _chosen_space(request, spaces, named)), user, spaces)


def _chosen_space(request: HttpRequest, spaces: list[Space], named: str | None) -> Space:
    """Find the visit's space. An open page sends its space's id, which outlasts a change of the name."""
    if not spaces:
        raise Forbidden("You are not a member of any space. Ask the owner to add you to one.")
    by_id = {str(space.pk): space for space in spaces}
    if shown := request.POST.get("in_space") or request.headers.get("X-Space"):
        found = by_id.get(shown)
    elif named:
        found = next((space for space in spaces if space.name == named), None)
    else:
        found = by_id.get(request.COOKIES.get(SPACE_COOKIE, ""), spaces[0])
    if not found:
        raise NotFound("There is no such space among yours. It may have been renamed or deleted.")
    return found


def _ask_for_login(request: HttpRequest) -> HttpResponse:
    if is_htmx(request):  # Leaving the page would lose what was typed.
        raise Unauthorized(LOGIN_ENDED)
    query = {"next": request.get_full_path()} if request.method in GET and request.path != "/" else None
    return HttpResponseRedirect(reverse("login", query=query))
