"""The page that lists a document's versions and shows what one of them changed."""

import json

from django.http import HttpResponse

from base.errors import NotFound
from documents.history.reversals import Revision
from memory_site.web.documents.diffs import word_diff
from memory_site.web.frame.forms import number_in, text_in
from memory_site.web.frame.visits import Visit, page
from operations.documents import history as operations

SHOWN_VERSIONS = 40


@page()
def history(visit: Visit, path: str) -> HttpResponse:
    version, against = number_in(visit, "version"), number_in(visit, "against")
    try:
        compared = visit.run(operations.compare_versions, path=path, version=version, against=against)
        problem = ""
    except NotFound as refusal:  # The feed outlives the versions that MEMORY_MAX_VERSIONS drops.
        compared, against = visit.run(operations.compare_versions, path=path), 0
        problem = f"{refusal.message} This is the newest version."
    reply = visit.run(operations.history, path=path, cursor=text_in(visit, "cursor"), limit=SHOWN_VERSIONS)
    return visit.render(
        "documents/history.html",
        document=compared.document,
        here=compared.document.path,
        versions=reply,
        shown=compared.change,
        against=against,
        problem=problem,
        diff=word_diff(compared.before.content, compared.after.content),
        fields_diff=word_diff(_fields(compared.before), _fields(compared.after)),
    )


def _fields(revision: Revision) -> str:
    fields = {"path": revision.path, **dict(sorted(revision.given.items()))}
    return "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
