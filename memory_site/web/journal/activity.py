"""The activity page, with bar charts of the work log and of agents' calls."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from django.http import HttpResponse
from django.utils import timezone

from memory_site.web.frame.forms import attempt, texts_in
from memory_site.web.frame.visits import Visit, page
from operations.journal.log_reports import DayTotals, log_stats

SPANS = {"": "All time", "7d": "7 days", "30d": "30 days", "90d": "90 days", "365d": "A year"}
_MEASURES = {
    "Entries": ("entries",),
    "Calls to Memory": ("calls",),
    "Tokens": ("input_tokens", "output_tokens"),
    "Cost": ("cost",),
}
_FEWEST_BARS, _MOST_BARS = 14, 60


@dataclass(frozen=True)
class Bar:
    place: int
    first: date
    last: date
    value: float
    height: float  # As a percentage of the highest bar.


@dataclass(frozen=True)
class Chart:
    title: str
    is_cost: bool
    first: date
    last: date
    days_in_a_bar: int
    places: int
    bars: list[Bar]  # There is no bar where nothing was recorded.

    @property
    def peak(self) -> float:
        return max(bar.value for bar in self.bars)


@page()
def activity(visit: Visit) -> HttpResponse:
    filters = texts_in(visit, ("project", "since", "agent", "tags"))
    since = filters.get("since", "")
    reply, problem = attempt(visit.run, log_stats, timeZone=timezone.get_current_timezone_name(), **filters)
    charts = [chart(title, reply.days, fields) for title, fields in _MEASURES.items() if reply and reply.days]
    return visit.render(
        "journal/activity.html",
        status=400 if problem else 200,
        reply=reply,
        problem=problem,
        charts=charts,
        filters=filters,
        spans=SPANS | {since: SPANS.get(since, f"Since {since}")},
    )


def chart(title: str, days: Sequence[DayTotals], fields: Sequence[str]) -> Chart:
    last = days[-1].day
    length = max((last - days[0].day).days + 1, _FEWEST_BARS)
    step = 1 if length <= _MOST_BARS else 7 * math.ceil(length / (7 * _MOST_BARS))
    places = math.ceil(length / step)
    first = last - timedelta(days=places * step - 1)
    sums: dict[int, float] = {}
    for day in days:
        if recorded := [value for field in fields if (value := getattr(day, field)) is not None]:
            place = (day.day - first).days // step
            sums[place] = round(sums.get(place, 0) + sum(recorded), 9)
    peak = max(sums.values(), default=0) or 1
    bars = []
    for place, value in sums.items():
        start = first + timedelta(days=place * step)
        height = value and max(round(100 * value / peak, 1), 1)
        bars.append(Bar(place, start, start + timedelta(days=step - 1), value, height))
    return Chart(title, "cost" in fields, first, last, step, places, bars)
