"""Answers one event of a client, and tells the user once in a session when Memory fails."""

import os
import re
from argparse import Namespace
from contextlib import suppress
from typing import Any

from base.errors import Refusal, Unauthorized, Unavailable
from base.sessions import INJECTED_TAG
from base.text import CHARACTERS_PER_TOKEN
from memory_site.cli.connecting.hook_formats import MAX_CONTEXT, HookFormat, Moment
from memory_site.cli.hooks.asking import briefing, chosen_project, recall
from memory_site.cli.hooks.events import Event
from memory_site.cli.hooks.link import Link

_OPENING, _CLOSING = f"<{INJECTED_TAG}>\n", f"\n</{INJECTED_TAG}>"
_MARGIN = len(_OPENING + _CLOSING)
_MAX_BUDGET = (MAX_CONTEXT - _MARGIN) // CHARACTERS_PER_TOKEN


def answer(hooks: HookFormat, event: Event, link: Link, flags: Namespace) -> dict[str, Any]:
    moment = hooks.events[event.name]
    if link.is_local:
        os.environ["MEMORY_EMBEDDING_MODEL"] = "off"  # Nobody should wait for a model to load.
    context, failure = "", None
    if event.transcript and os.environ.get("MEMORY_CAPTURE"):  # Without it, a prompt loads no settings.
        _note_exemption(event.transcript)
    try:
        if flags.capture and moment != "prompt":
            from memory_site.cli.hooks.capture import capture

            capture(
                link, event, moment, client=hooks.client.name, project=chosen_project(link, flags.project)
            )
    except Refusal as refusal:
        failure = refusal
    try:
        if not isinstance(failure, Unavailable | Unauthorized):
            context = _context(link, event, moment, flags)
    except Refusal as refusal:
        failure = refusal
    notice = _notice(failure, hooks, event, link, captures=flags.capture) if failure else ""
    if notice and hooks.is_flat:  # Cursor shows a hook's message only if the hook stops the prompt.
        context = f"Tell the user this once, in a short line: {notice}\n\n{context}"
    return hooks.reply(event.name, context=_wrap(context, hooks), notice=notice)


def _note_exemption(transcript: str) -> None:
    from memory_site.cli.transfer.exemptions import exempt
    from memory_site.config import read_config

    with suppress(Refusal):
        if not read_config().capture:
            exempt(transcript)


def _context(link: Link, event: Event, moment: Moment, flags: Namespace) -> str:
    if moment == "prompt":
        return recall(link, event, project=flags.project)
    if moment != "start":
        return ""
    budget = flags.budget and min(flags.budget, _MAX_BUDGET)
    options = {"persona": flags.persona, "budget": budget, "askingSession": event.session or None}
    return briefing(link, event.folder, project=flags.project, **options)


def _wrap(text: str, hooks: HookFormat) -> str:
    """Put a text in the tag that keeps it from being captured. Stored text cannot open or close that tag."""
    if not (text := text.strip()):
        return ""
    # Gemini CLI turns each < into &lt;, so that spelling must not be left either.
    text = re.sub(rf"(?i)(?:<|&lt;)(?=[\s/]*{INJECTED_TAG})", "‹", text)
    return _OPENING + hooks.fit(text, margin=_MARGIN) + _CLOSING


def _notice(failure: Refusal, hooks: HookFormat, event: Event, link: Link, *, captures: bool) -> str:
    """Word a failure for the user, unless they have been told or would not see it at this event."""
    from memory_site.cli.hooks.state import is_first_notice

    is_seen = hooks.events[event.name] in ("start", "prompt", *(() if hooks.is_flat else ("reply",)))
    if not (is_seen and is_first_notice(link.name, event.session or event.transcript)):
        return ""
    later = " Capture will catch up." if captures else ""
    if isinstance(failure, Unauthorized):
        again = f"memory connect {hooks.client.name} --hooks{' --capture' * captures}"
        return f"Memory {link.place} refused the token, so nothing is recalled. Run `{again}`.{later}"
    if isinstance(failure, Unavailable) and not link.is_local:
        advice = "See `memory service status`, or start it with `memory serve`."
        return f"Memory {link.place} is not answering, so nothing is recalled. {advice}{later}"
    return f"A call to Memory {link.place} failed. {failure.message}"
