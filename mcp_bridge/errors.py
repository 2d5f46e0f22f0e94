"""Turns a refusal, or an unforeseen error, into one of MCP's two kinds of error."""

import logging
import secrets
from contextvars import ContextVar

from mcp import MCPError
from mcp_types import INTERNAL_ERROR, INVALID_PARAMS

from base.errors import Refusal, internal_error
from mcp_bridge.clipping import Json, bounded
from mcp_bridge.tools import as_text, text_block

logger = logging.getLogger(__name__)

REQUEST_ID = ContextVar("request_id", default="")  # Over HTTP, the router sets it for each request.


def tool_error(error: Exception) -> Json:
    """Make the result of a failed tool call, which the client shows to its agent."""
    reply = bounded(_as_refusal(error).as_json())
    return {"content": [text_block(as_text(reply))], "structuredContent": reply, "isError": True}


def protocol_error(error: Exception) -> MCPError:
    """Make the JSON-RPC error for any other failed request, such as reading a resource."""
    refusal = _as_refusal(error)
    code = INTERNAL_ERROR if refusal.status >= 500 else INVALID_PARAMS
    return MCPError(code, refusal.message, refusal.as_json())


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    request_id = REQUEST_ID.get() or secrets.token_hex(8)
    logger.error("The request %s failed.", request_id, exc_info=error)
    return internal_error(request_id)
