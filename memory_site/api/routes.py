"""Every REST route. Views and OpenAPI are both made from this table."""

from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from memory_site.api import attachments, monitoring, transfer
from memory_site.api.definitions import Handler, Route
from memory_site.api.openapi import Schema, openapi_document
from operations import redaction, search
from operations.attachments import reading as attachment_reading
from operations.attachments import writing as attachment_writing
from operations.briefing import context, personas
from operations.core.operation import run
from operations.documents import history, listing, reading, task, writing
from operations.documents.memory_tool import Command, CommandReply, operation_for
from operations.gateway import asking
from operations.graph.reading import graph
from operations.graph.updating import graph_update
from operations.journal import log, log_reports, memories
from operations.ledger import changes, trash, undo
from operations.projects import listing as projects
from operations.projects import merging, naming
from operations.review import listing as review
from operations.review import settling
from operations.sessions import conversations, forgetting, recall, transcripts
from operations.sync.vault import applying, fetching, planning
from operations.transfer.notes import following
from spaces.access import Access

DOCS_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "frame-ancestors 'none'"
)


def _is_new(reply: writing.WriteReply | attachment_writing.AttachmentReply) -> bool:
    return reply.action == "created"


def _always(reply: object) -> bool:
    return True


def _memory_tool(request: HttpRequest, access: Access, given: dict[str, Any]) -> CommandReply:
    """Run one command of Anthropic's memory tool, as the model sent it, on the documents under /memories."""
    return run(operation_for(given.get("command")), access, given)


def _schema(request: HttpRequest, access: Access | None, given: dict[str, Any]) -> HttpResponse:
    """This API as OpenAPI 3.1."""
    address = settings.MEMORY.public_url or f"{request.scheme}://{request.get_host()}"
    return JsonResponse(_openapi() | {"servers": [{"url": address}]})


@cache
def _openapi() -> Schema:
    return openapi_document(ROUTES)


def _swagger_ui(request: HttpRequest, access: Access | None, given: dict[str, Any]) -> HttpResponse:
    """This API as a page."""
    return HttpResponse(render_to_string("api/docs.html"), headers={"Content-Security-Policy": DOCS_POLICY})


ROUTES = [
    Route("GET", "/api/search", search.search, aliases={"q": "query"}),
    Route("POST", "/api/search", search.search, aliases={"q": "query"}),
    Route("GET", "/api/documents", listing.list_documents, defaults={"recursive": True}),
    Route("POST", "/api/documents", writing.write, created=_is_new),
    Route("GET", "/api/documents/{path}", reading.read),
    Route("PUT", "/api/documents/{path}", writing.write, created=_is_new),
    Route("PATCH", "/api/documents/{path}", writing.edit),
    Route("DELETE", "/api/documents/{path}", writing.delete),
    Route("POST", "/api/restore/{path}", writing.restore),
    Route("GET", "/api/history", history.history),
    Route("GET", "/api/history/{path}", history.history),
    Route("GET", "/api/files", attachment_reading.list_attachments),
    Route("GET", "/api/files/{path}", attachments.DOWNLOAD),
    Route("PUT", "/api/files/{path}", attachments.UPLOAD, created=_is_new),
    Route("PATCH", "/api/files/{path}", attachment_writing.move),
    Route("DELETE", "/api/files/{path}", attachment_writing.delete),
    Route("GET", "/api/file-history/{path}", attachment_reading.history),
    Route("POST", "/api/file-restore/{path}", attachment_writing.restore),
    Route("GET", "/api/changes", changes.list_changes),
    Route("GET", "/api/changes/{id}", changes.read_change),
    Route("POST", "/api/undo", undo.undo),
    Route("GET", "/api/trash", trash.list_trash),
    Route("POST", "/api/trash/restore", trash.restore_from_trash),
    Route("POST", "/api/trash/purge", trash.purge_from_trash),
    Route("GET", "/api/review", review.review),
    Route("POST", "/api/review/{id}", settling.settle),
    Route("POST", "/api/redact", redaction.redact),
    Route("GET", "/api/index", listing.index),
    Route("GET", "/api/folders", listing.folders),
    Route("GET", "/api/tags", listing.tags),
    Route("GET", "/api/graph", graph),
    Route("POST", "/api/graph", graph_update),
    Route("GET", "/api/projects", projects.list_projects),
    Route("POST", "/api/projects", naming.name),
    Route("POST", "/api/projects/merge", merging.merge),
    Route("GET", "/api/task", task.read_task),
    Route("PATCH", "/api/task", task.task),
    Route("GET", "/api/context", context.context, aliases={"q": "query"}),
    Route("POST", "/api/log", log.log, created=_always),
    Route("GET", "/api/log", log.list_log),
    Route("GET", "/api/log/search", log.search_log, aliases={"q": "query"}),
    Route("GET", "/api/log/summary", log_reports.log_summary),
    Route("GET", "/api/log/stats", log_reports.log_stats),
    Route("GET", "/api/log/{id}", log.read_log),
    Route("GET", "/api/sessions", conversations.list_sessions),
    Route("GET", "/api/sessions/{id}", conversations.read_session),
    Route("DELETE", "/api/sessions/{id}", conversations.clear_session),
    Route("POST", "/api/sessions/{id}/turns", conversations.add_turn, created=_always),
    Route("POST", "/api/sessions/forget", forgetting.forget_sessions),
    Route("POST", "/api/transcripts", transcripts.add_transcripts),
    Route("POST", "/api/recall", recall.recall),
    Route("GET", "/api/memories", memories.list_memories),
    Route("POST", "/api/memories", memories.remember, created=_always),
    Route("POST", "/api/memories/prune", memories.prune),
    Route("DELETE", "/api/memories/{id}", memories.forget),
    Route("GET", "/api/personas", personas.list_personas),
    Route("GET", "/api/personas/{id}", personas.read_persona),
    Route("POST", "/api/ai/request", asking.ask),
    Route("GET", "/api/ai/health", monitoring.GATEWAY_HEALTH, public=True),
    Route("POST", "/api/import", transfer.IMPORT),
    Route("POST", "/api/import/follow", following.follow_file),
    Route("GET", "/api/export", transfer.EXPORT),
    Route("POST", "/api/sync/plan", planning.plan_sync),
    Route("POST", "/api/sync/apply", applying.apply_sync),
    Route("POST", "/api/sync/notes", fetching.fetch_notes),
    Route("GET", "/api/sync/state", fetching.sync_state),
    Route("POST", "/api/memory-tool", Handler(_memory_tool, arguments=Command, reply=CommandReply)),
    Route("GET", "/api/health", monitoring.HEALTH, public=True),
    Route("GET", "/api/schema", Handler(_schema), public=True),
    Route("GET", "/api/docs", Handler(_swagger_ui, gives=("text/html",)), public=True),
]
