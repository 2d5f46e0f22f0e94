"""The page that lists a document's versions and shows what one of them changed."""

import json

from django.http import HttpResponse
from django.utils import timezone

from base.errors import NotFound
from base.times import parse_time
from documents.history.reversals import Revision
from memory_site.web.documents.diffs import word_diff
from memory_site.web.frame.forms import attempt, number_in, text_in
from memory_site.web.frame.visits import Visit, page
from operations.documents import history as operations
from operations.documents.reading import read

SHOWN_VERSIONS = 40


@page()
def history(visit: Visit, path: str) -> HttpResponse:
    version, against = number_in(visit, "version"), number_in(visit, "against")
    query, at, problem = text_in(visit, "q"), text_in(visit, "at"), ""
    if at and not version:
        version, problem = _version_at(visit, path, at)
    try:
        compared = visit.run(operations.compare_versions, path=path, version=version, against=against)
    except NotFound as refusal:  # The feed outlives the versions that MEMORY_MAX_VERSIONS drops.
        compared, against = visit.run(operations.compare_versions, path=path), 0
        problem = f"{refusal.message} This is the newest version."
    cursor = text_in(visit, "cursor")
    reply = visit.run(operations.history, path=path, query=query, cursor=cursor, limit=SHOWN_VERSIONS)
    return visit.render(
        "documents/history.html",
        document=compared.document,
        here=compared.document.path,
        versions=reply,
        shown=compared.change,
        against=against,
        query=query,
        at=at,
        problem=problem,
        diff=word_diff(compared.before.content, compared.after.content),
        fields_diff=word_diff(_fields(compared.before), _fields(compared.after)),
    )


def _version_at(visit: Visit, path: str, day: str) -> tuple[int, str]:
    """Find the version at the end of a day in the reader's time zone, or else say why there is none."""
    try:
        moment = parse_time(day, end_of_day=True, zone=timezone.get_current_timezone())
    except ValueError:
        return 0, "Give a day like 2026-03-01. This is the newest version."
    then, _ = attempt(visit.look_up, read, path=path, at=moment)
    return (
        (then.version, "")
        if then
        else (0, f"It has no version from {day} or earlier. This is the newest one.")
    )


def _fields(revision: Revision) -> str:
    fields = {"path": revision.path, **dict(sorted(revision.given.items()))}
    return "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
