"""Lets a line keep the time at which it was written, when an edit beside it makes a new passage.

Otherwise mending a typo would make an outdated statement in the next paragraph the latest word.
"""

from collections import defaultdict
from collections.abc import Sequence

from base import rows
from base.batches import batches
from base.prepared import Prepared, Slot
from search.models import Passage

_LEAVING = Prepared(
    Passage.objects.filter(pk__in=Slot("ids")).values_list("item", "text", "written_at", "older_lines")
)


def with_older_lines(new: Sequence[rows.ColumnValues], leaving: Sequence[int]) -> list[rows.ColumnValues]:
    """Give the rows of new passages their `older_lines`, from the passages that they replace."""
    times: dict[tuple[int, str], str] = {}
    for batch in batches(leaving if new else []):
        for item, text, written_at, older in _LEAVING.rows(ids=batch):
            earlier = {number: time for time, numbers in (older or {}).items() for number in numbers}
            for number, line in enumerate(text.split("\n")):
                times[item, line.strip()] = earlier.get(number) or written_at.isoformat()
    return [{**row, "older_lines": _older_lines(row, times) if times else None} for row in new]


def _older_lines(row: rows.ColumnValues, times: dict[tuple[int, str], str]) -> dict[str, list[int]] | None:
    older = defaultdict(list)
    for number, line in enumerate(row["text"].split("\n")):
        if line.strip() and (time := times.get((row["item_id"], line.strip()))):
            older[time].append(number)
    return dict(older) or None
