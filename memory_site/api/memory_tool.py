"""The route behind Anthropic's memory tool."""

from typing import Any, cast

from rest_framework.request import Request

from memory_site.api.route import View
from operations.core.operation import run
from operations.documents.memory_tool import Command, CommandReply, operation_for
from spaces.access import Access


def _run_command(request: Request, given: dict[str, Any]) -> CommandReply:
    """Run one command of Anthropic's memory tool, as the model sent it, on the documents under /memories."""
    return run(operation_for(given.get("command")), cast(Access, request.auth), given)


MEMORY_TOOL = View(_run_command, arguments=Command, reply=CommandReply)
