"""The gateway's health check, which needs no token and so is no operation."""

from typing import Any

from django.http import HttpResponse
from rest_framework.request import Request

from base.errors import Unavailable
from memory_site.api.responses import reply_response
from memory_site.api.route import View
from memory_site.server.exchange import current_exchange
from operations.gateway.asking import GatewayHealth, gateway_health


def _gateway_health(request: Request, given: dict[str, Any]) -> HttpResponse:
    """Whether personas, conversations and lasting memories can be read. If not, the status is 503."""
    health = gateway_health()
    health.latency_ms = current_exchange().milliseconds
    return reply_response(health, status=200 if health.status == "ok" else Unavailable.status)


GATEWAY_HEALTH = View(_gateway_health, reply=GatewayHealth)
