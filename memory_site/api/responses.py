"""Replies and refusals as JSON."""

import json
import logging

from django.http import HttpResponse

from base.errors import Refusal
from memory_site.api.route import JSON
from memory_site.server.exchange import current_exchange
from operations.core.replies import Part

logger = logging.getLogger(__name__)


def reply_response(reply: Part, *, status: int = 200) -> HttpResponse:
    return HttpResponse(reply.model_dump_json(), content_type=JSON, status=status)


def error_response(error: Exception) -> HttpResponse:
    exchange = current_exchange()
    if not isinstance(error, Refusal):
        logger.error("A request failed.", exc_info=error)
        error = exchange.internal_error()
    exchange.error_code = error.code
    body = json.dumps(error.as_json())
    return HttpResponse(body, content_type=JSON, status=error.status, headers=error.headers)
