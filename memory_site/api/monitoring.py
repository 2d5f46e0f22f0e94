"""The health checks of the server and of the gateway, which need no token, and the Prometheus endpoint."""

from contextlib import suppress
from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import Field

from base.database_errors import database_errors
from base.errors import Forbidden, Refusal, Unauthorized, Unavailable
from base.release import VERSION
from memory_site.api.definitions import Handler
from memory_site.api.views import WrongMethod, error_response, reply_response
from memory_site.server.admission import authenticate, presented_secret
from memory_site.server.exchange import current_exchange
from memory_site.server.metrics import operation_statistics, prometheus_text, refused_requests
from operations.core.operation import run
from operations.core.replies import Omittable, Part, Reply
from operations.gateway.asking import GatewayHealth, gateway_health
from operations.maintenance import space_health
from search.embedding import loading
from spaces.access import Access, is_api_key
from spaces.models import Space

WHO_SEES_METRICS = "Metrics span spaces: send MEMORY_API_KEY as the token, or log in as the owner."


class OperationHealth(Part):
    count: int
    errors: int
    p50_ms: float
    p95_ms: float
    p99_ms: float


class Health(Reply):
    status: Literal["ok", "degraded"]
    database: Literal["ok", "unavailable"]
    embeddings: loading.Status
    version: str
    timestamp: datetime
    metrics: dict[str, OperationHealth] = Field(description="By operation, since the server started")
    refused_requests: dict[str, int] = Field(description="Those that reached no operation, by error code")
    document_count: Omittable[int] = Field(default=None, description="With a token")
    pending_embeddings: Omittable[int] = Field(default=None, description="With a token")


def _health(request: HttpRequest, access: Access | None, given: dict[str, Any]) -> HttpResponse:
    """Whether the server works, and how fast. The status is 503 when the database cannot be reached."""
    reachable, embeddings = _database_is_reachable(), loading.status()
    health = Health(
        status="ok" if reachable and embeddings != "failed" else "degraded",
        database="ok" if reachable else "unavailable",
        embeddings=embeddings,
        version=VERSION,
        timestamp=timezone.now(),
        metrics={row.operation: OperationHealth.model_validate(row) for row in operation_statistics()},
        refused_requests=refused_requests(),
    )
    if reachable and access:
        counts = run(space_health, access)
        health.document_count, health.pending_embeddings = counts.document_count, counts.pending_embeddings
    health.latency_ms = current_exchange().milliseconds
    return reply_response(health, status=200 if reachable else Unavailable.status)


def _database_is_reachable() -> bool:
    with suppress(Unavailable), database_errors():
        Space.objects.exists()
        return True
    return False


def _gateway_health(request: HttpRequest, access: Access | None, given: dict[str, Any]) -> HttpResponse:
    """Whether personas, conversations and lasting memories can be read. If not, the status is 503."""
    health = gateway_health()
    health.latency_ms = current_exchange().milliseconds
    return reply_response(health, status=200 if health.status == "ok" else Unavailable.status)


HEALTH = Handler(_health, reply=Health)
GATEWAY_HEALTH = Handler(_gateway_health, reply=GatewayHealth)


@csrf_exempt  # It changes nothing, and a POST should hear 405.
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    try:
        if request.method != "GET":
            raise WrongMethod("/metrics", request.method, allowed=["GET"])
        _require_operator(request)
    except Refusal as refusal:
        return error_response(refusal)
    return HttpResponse(prometheus_text(), content_type=CONTENT_TYPE_PLAIN_0_0_4)


def _require_operator(request: HttpRequest) -> None:
    # The key is checked without the database, so that a scrape still works when that is down.
    with suppress(Unauthorized):
        if is_api_key(presented_secret(request.headers)):
            return
    with database_errors():
        if request.user.is_superuser:
            return
    if not request.user.is_authenticated:
        try:
            authenticate(request.headers, request.path)
        except Unauthorized as refusal:
            refusal.message = WHO_SEES_METRICS
            raise
    raise Forbidden(WHO_SEES_METRICS)
