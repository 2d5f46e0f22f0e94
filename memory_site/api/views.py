"""The DRF view that authenticates a request, runs its route, and turns the reply or refusal into JSON."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from rest_framework.authentication import TokenAuthentication
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.views import APIView

from base.database_errors import database_errors
from base.errors import InvalidArgument, Unavailable
from memory_site.api.definitions import JSON, Handler, Route
from memory_site.api.inputs import given_arguments
from memory_site.server.admission import admit
from memory_site.server.exchange import current_exchange, error_body
from operations.core.operation import run
from operations.core.replies import Part
from spaces.access import Access


class HashedTokenAuthentication(TokenAuthentication):
    """Accepts a `Bearer` or `Token` header. A token has no user, and `request.auth` is its `Access`."""

    def authenticate(self, request: Request) -> tuple[None, Access]:
        return None, admit(request.headers, request.path)


class RouteView(APIView):
    authentication_classes = [HashedTokenAuthentication]
    permission_classes = []  # Rights are checked by the operation, for every way in.
    routes: Mapping[str, Route] = {}  # By method.

    def setup(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        """Keep Django's own request, because the body is read without DRF's parsers."""
        super().setup(request, *args, **kwargs)
        self.django_request = request

    @property
    def allowed_methods(self) -> list[str]:
        return list(self.routes)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple[BaseRenderer, str]:
        """Skip negotiation, so that no Accept header or `format` parameter changes what a route gives."""
        return JSONRenderer(), JSON

    def perform_authentication(self, request: Request) -> None:
        route = self._route(request)
        if route.public and "authorization" not in request.headers:
            request.authenticators = ()
        try:
            super().perform_authentication(request)
        except Unavailable:
            if not route.public:
                raise
            # Health must say `degraded` to a monitor that sends a token, which cannot be checked just then.
            request.auth = None

    def handle_exception(self, exc: Exception) -> HttpResponse:  # type: ignore[override]
        return error_response(exc)

    def answer(self, request: Request, **in_address: str) -> HttpResponseBase:
        route = self._route(request)
        given = given_arguments(route, self.django_request, in_address)
        access: Any = request.auth
        if isinstance(route.target, Handler):
            with database_errors():
                reply = route.target.respond(self.django_request, access, given)
        else:
            reply = run(route.target, access, given)
        if isinstance(reply, HttpResponseBase):
            return reply
        return reply_response(reply, status=201 if route.created and route.created(reply) else 200)

    get = post = put = patch = delete = answer

    def _route(self, request: Request) -> Route:
        url = next(iter(self.routes.values())).url
        current_exchange().route = url
        if route := self.routes.get(request.method or ""):
            return route
        raise WrongMethod(url, request.method, allowed=self.allowed_methods)


class WrongMethod(InvalidArgument):
    status = 405

    def __init__(self, url: str, method: str | None, *, allowed: list[str]) -> None:
        super().__init__(f"{url} does not take {method}. Use {' or '.join(allowed)}.")
        self.headers["Allow"] = ", ".join(allowed)


def reply_response(reply: Part, *, status: int = 200) -> HttpResponse:
    return HttpResponse(reply.model_dump_json(), content_type=JSON, status=status)


def error_response(error: Exception) -> HttpResponse:
    refusal = current_exchange().fail(error)
    return HttpResponse(
        error_body(refusal), content_type=JSON, status=refusal.status, headers=refusal.headers
    )
