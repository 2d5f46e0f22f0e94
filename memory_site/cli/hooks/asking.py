"""Asks Memory for what a hook tells the agent: the briefing at a start, and what it recalls at a prompt."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from base.checkouts import FolderIdentity, identify_unless_named
from base.errors import Forbidden, NotFound
from base.limits import MAX_QUERY_CHARACTERS
from base.projects import AUTO
from memory_site.cli.hooks.events import Event
from memory_site.cli.hooks.link import Link


def briefing(link: Link, folder: Path, *, project: str | None, query: str = "", **options: Any) -> str:
    project, identity = chosen_project(link, project), None
    if not project and (identity := _identity(folder)):
        # A server of release 0.1.0 has no such route, and a folder token may not ask.
        with suppress(NotFound, Forbidden):
            project = link.call("POST /api/projects", **identity.as_json())["name"]
    if identity:  # The name also finds the general notes that speak of the project.
        query = query or project or folder.name
    return str(link.call("GET /api/context", query=query or None, project=project, **options)["text"])


def recall(link: Link, event: Event, *, project: str | None) -> str:
    if not (prompt := _question_in(event.prompt)):
        return ""
    project = chosen_project(link, project)
    identity = None if project else _identity(event.folder)
    reply = link.call(
        "POST /api/recall",
        prompt=prompt,
        project=project,
        checkout=identity and identity.as_json(),
        session=event.session or None,
        mode="keyword" if link.is_local else None,
    )
    return str(reply["text"])


def chosen_project(link: Link, flag: str | None) -> str | None:
    """Return the project that the hook's flag or its entry names in place of the folder's."""
    chosen = flag or link.flag("--project")
    return None if chosen == AUTO else chosen


def _question_in(prompt: str) -> str:
    """Keep the person's own words, and of a very long prompt its start and its end."""
    if prompt.startswith("<hook_context>"):  # Gemini CLI puts the briefing in front of a first prompt.
        prompt = prompt.partition("</hook_context>")[2]
    if len(prompt) > 2 * MAX_QUERY_CHARACTERS:
        prompt = f"{prompt[:MAX_QUERY_CHARACTERS]}\n{prompt[-MAX_QUERY_CHARACTERS:]}"
    # The server can take neither NUL nor half of a surrogate pair.
    return prompt.replace("\0", " ").encode(errors="replace").decode().strip()


def _identity(folder: Path) -> FolderIdentity | None:
    return identify_unless_named(folder, os.environ.get("MEMORY_PROJECT", "").strip())
