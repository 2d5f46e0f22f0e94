"""The health page, with the server's state and a chart of each operation's latency, requests and errors."""

import math

from django.db import connection
from django.http import HttpResponse

from base.release import VERSION
from memory_site.server.metrics import OperationStatistics, operation_statistics, refused_requests
from memory_site.web.frame.template_tags import BUDGETS_MS
from memory_site.web.frame.visits import Visit, page
from operations.maintenance import space_health
from search.embedding import loading

# The latency axis is logarithmic, between these powers of ten in ms.
_LOWEST, _HIGHEST = -1, 4
_TICKS = {1: "1 ms", 10: "10", 100: "100", 1000: "1 s"}
_CAUSES = {
    "UNAUTHORIZED": "A token was missing, wrong or revoked. An app that uses OAuth begins with one of these.",
    "RATE_LIMITED": "A token made more requests than MEMORY_RATE_LIMIT allows.",
    "FORBIDDEN": "The request came from another site, or asked for a page that its user may not see.",
    "NOT_FOUND": "There is nothing at the address.",
    "INVALID_ARGUMENT": "The request was malformed.",
}


@page(owner=True)
def health(visit: Visit) -> HttpResponse:
    counts = visit.run(space_health)
    statistics = sorted(operation_statistics(), key=lambda row: -row.count)
    return visit.render(
        "settings/health.html",
        counts=counts,
        database=connection.display_name,
        embeddings=loading.status(),
        version=VERSION,
        refused=[(code, count, _CAUSES.get(code, "")) for code, count in refused_requests().items()],
        ticks={_position(milliseconds): label for milliseconds, label in _TICKS.items()},
        rows=[_bars(row, most=statistics[0].count) for row in statistics],
    )


def _bars(row: OperationStatistics, *, most: int) -> dict[str, object]:
    return {
        "figures": row,
        "latencies": {
            "p99": _position(row.p99_ms),
            "p95": _position(row.p95_ms),
            "p50": _position(row.p50_ms),
        },
        "budget": row.operation in BUDGETS_MS and _position(BUDGETS_MS[row.operation]),
        "requests": f"{row.count / most:.1%}",
        "errors": f"{row.errors / most:.1%}",
    }


def _position(milliseconds: float) -> str:
    share = (math.log10(max(milliseconds, 10**_LOWEST)) - _LOWEST) / (_HIGHEST - _LOWEST)
    return f"{min(share, 1):.1%}"
