"""The operations that write prompts from the work log, about the last session and the last failure."""

from django.utils import timezone

from base.text import one_line, share_out, shorten
from journal.entries import NEWEST_FIRST
from journal.models import Entry
from journal.text import report_of
from journal.work_log.chains import follow
from journal.work_log.log import last_failure, log_entries
from journal.work_log.sessions import LONGEST_PAUSE
from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Reply
from spaces.access import Access

_MAX_ENTRIES = 30
_MAX_CHARACTERS = 20_000


class PromptReply(Reply):
    text: str


_EMPTY_LOG = PromptReply(text="The work log is empty, so there is no earlier work to go over. Say so.")


@operation("catch_up", project_aware=True)
def catch_up(access: Access, arguments: Arguments) -> PromptReply:
    """Go over the previous session: what was done, and what is still open."""
    newest_first = log_entries(access.narrowed_to()).order_by(*NEWEST_FIRST)
    if not (latest := newest_first.first()):
        return _EMPTY_LOG.model_copy()
    sessions = [latest.session]
    # To an agent in the middle of a session, the previous one is the one before that.
    if latest.actor == access.actor and timezone.now() - latest.at < LONGEST_PAUSE:
        sessions += newest_first.exclude(session=latest.session).values_list("session", flat=True)[:1]
    parts = ["Catch up on the work below. Say what was done, what is still open, and what should come next."]
    for session in reversed(sessions):
        entries = newest_first.filter(session=session)
        shown, total = list(entries[: _MAX_ENTRIES // len(sessions)])[::-1], entries.count()
        extent = f" (the last {len(shown)} of {total} entries)" if total > len(shown) else ""
        parts += [f"## Session {session}{extent}", *_reports(shown, _MAX_CHARACTERS // len(sessions))]
    return PromptReply(text="\n\n".join(parts))


@operation("analyze_mistakes", project_aware=True)
def analyze_mistakes(access: Access, arguments: Arguments) -> PromptReply:
    """Go over the last failure in the work log, and the chain of its causes."""
    access = access.narrowed_to()
    if failure := last_failure(access):
        request = "Analyse the failure below. Find its root cause, and say how to keep it from coming back."
        sections = {
            "The failure": [failure],
            "What led to it, nearest first": [step.entry for step in follow(access, failure, "cause")],
            "What followed": [step.entry for step in follow(access, failure, "effect", depth=1)],
        }
    elif latest := list(log_entries(access).order_by(*NEWEST_FIRST)[:10]):
        request = "No entry in the work log speaks of a failure. Look for risks in the latest work instead."
        sections = {"The latest entries": latest}
    else:
        return _EMPTY_LOG.model_copy()
    sections = {title: entries[:_MAX_ENTRIES] for title, entries in sections.items() if entries}
    parts = [request]
    for title, entries in sections.items():
        parts += [f"## {title}", *_reports(entries, _MAX_CHARACTERS // len(sections))]
    return PromptReply(text="\n\n".join(parts))


def _reports(entries: list[Entry], characters: int) -> list[str]:
    headed = [f"### {one_line(entry.name, 100)} ({entry.path})\n{report_of(entry)}" for entry in entries]
    rooms = share_out(characters, [len(text) for text in headed])
    return [shorten(text, room) for text, room in zip(headed, rooms, strict=True)]
