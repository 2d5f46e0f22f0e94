"""The page of one session: its turns, and the entries of the work log that have its id."""

from django.http import HttpResponse

from base.limits import MAX_QUERY_CHARACTERS
from memory_site.web.frame.forms import Pager, number_in, text_in
from memory_site.web.frame.visits import Visit, page
from memory_site.web.sessions.blocks import blocks_of
from operations.journal import log, log_reports
from operations.sessions.reading import read_transcript
from operations.sessions.removal import preview_removal


@page()
def session(visit: Visit) -> HttpResponse:
    name, query, pager = text_in(visit, "id"), text_in(visit, "q")[:MAX_QUERY_CHARACTERS], Pager.of(visit)
    wanted = number_in(visit, "turn") if text_in(visit, "turn") else None
    # This comes first, so that its seal covers nothing that the page lacks.
    removal = visit.look_up(preview_removal, id=name)
    reply = visit.run(read_transcript, id=name, turn=pager.offset if wanted is None else wanted)
    work = visit.look_up(log.list_log, session=name, oldest_first=True, **pager.arguments)
    transcript = reply.transcript
    turns = transcript.turns if transcript else []
    return visit.render(
        "sessions/session.html",
        status=200 if transcript or work.total else 404,
        name=name,
        removal=removal,
        transcript=transcript,
        is_forgotten=reply.is_forgotten,
        turns=[(turn, list(blocks_of(turn.content, role=turn.role, query=query))) for turn in turns],
        wanted=wanted,
        query=query,
        work=work,
        totals=visit.look_up(log_reports.log_stats, session=name) if work.total else None,
        pager=pager,
    )
