"""The demo's work log, conversation and lasting memories, and what else its briefing needs."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.utils import timezone

from operations.core.operation import run
from operations.documents.writing import write
from operations.journal.conversations import add_turn
from operations.journal.log import log
from operations.journal.memories import remember
from spaces.access import Access

_DIFF = """\
--- a/requirements.txt
+++ b/requirements.txt
@@ -3,3 +3,3 @@
 psycopg>=3.2
-tidetables
+tidetables==2.4.1
 whitenoise>=6
"""

_RUNBOOK = """\
# When the build fails

Compare the lock file with that of the last build that passed. Most failures come from a package that was
not pinned, as in [[tide-data]].

If nothing has changed, run the build once more. A test that fails only now and then gets a bug of its
own, and the [[release]] waits for it.
"""

# Hours ago, agent, tags, thousands of tokens, name, problem and solution.
_WORK = [
    (330, "claude-code", "feature, booking", 61, "Add the mooring calendar",
     "Harbours could not see which nights were free.", "A month view for each berth, filled by one query."),
    (329.5, "claude-code", "test, booking", 18, "Test the calendar across a month's end",
     "Stays from the 30th to the 2nd had no test.", "Added cases for month and year ends. All pass."),
    (282, "cursor", "feature, payments", 74, "Take deposits when a booking is confirmed",
     "A fifth of bookings never arrived.", "The first night is charged at confirmation."),
    (235, "claude-code", "bug, booking", 42, "Two boats were given one berth",
     "Two requests checked availability at the same moment, and both passed.",
     "An exclusion constraint on berth and nights. The loser is offered the next berth."),
    (234.5, "claude-code", "test, booking", 15, "Race twenty bookings for one berth",
     "Nothing would catch a double booking coming back.", "A test with twenty threads: exactly one wins."),
    (166, "codex", "performance, search", 37, "Speed up the harbour search",
     "A search along the coast read every berth.", "Indexed berths by position and draught."),
    (120, "cursor", "feature, tides", 55, "Warn when the tide is too low to enter",
     "Skippers booked harbours that dry out at their arrival time.",
     "The form shows the hours with enough water."),
    (52, "codex", "chore, dependencies", 9, "Update dependencies",
     "Several packages were months behind.", "Updated all of them. tidetables went from 2.4 to 3.0."),
    (29, "claude-code", "bug, ci, tides", 33, "The build failed on main",
     "The tide tests fail in CI: heights are about three times too large.",
     "Traced it to tidetables 3.0, which gives feet by default and was not pinned."),
    (28.6, "claude-code", "fix, ci, dependencies", 12, "Pin tidetables",
     "Nothing can be released until the build passes.",
     "Pinned 2.4.1. Moving to 3.0 needs units=\"m\" in each call."),
    (3, "cursor", "feature, payments", 48, "Refund deposits in a gale warning",
     "Skippers sailed in bad weather so as not to lose a deposit.",
     "Cancelling is free while a warning is in force."),
]  # fmt: skip
# What some entries have besides, by their place above.
_MORE: dict[int, dict[str, Any]] = {
    3: {"causeIds": ["work-0"], "files": ["bookings/models.py"]},
    4: {"causeIds": ["work-3"], "files": ["tests/test_races.py"]},
    8: {"causeIds": ["work-7"], "cause": "A major version came in with a routine update."},
    9: {"causeIds": ["work-8"], "files": ["requirements.txt"], "diff": _DIFF},
    10: {"causeIds": ["work-2"], "files": ["payments/refunds.py"]},
}
_COST_OF_A_THOUSAND_TOKENS = 0.005

_TURNS = [
    ("user", "Is there a berth for an 11 metre boat on Friday night?"),
    ("assistant", "Two are free in the outer harbour. What is your draught?"),
    ("user", "1.9 metres, and I will come in at about six."),
    ("assistant", "Take B4, then. There is enough water at the entrance from 16:40 to 22:10."),
]
_MEMORIES = [
    {"content": "Depths and lengths are stored in metres, and times in UTC."},
    {"content": "No releases on Fridays: the weekend is when people book."},
    {"content": "The payment sandbox is being reset, so test cards may be declined.", "expiresAt": "30d"},
    {"content": "Sails an 11 metre sloop with a draught of 1.9 metres.", "userId": "skipper-17"},
]
_DOCUMENTS: list[dict[str, Any]] = [
    {
        "path": "/personas/default",
        "content": "# Tidepool's engineer\n\nYou work on Tidepool. Make small changes, each with its test.\n",
    },
    {
        "path": "/personas/harbour-master",
        "content": "# Harbour master\n\nYou help skippers find a berth. Ask for their draught first.\n",
    },
    {
        "path": "/engineering/ground-rules",
        "content": "# Ground rules\n\n- Never change a booking by hand.\n- Ask before you touch payments.\n",
        "tags": ["pinned"],
    },
    {
        "path": "/runbooks/failed-build",
        "content": _RUNBOOK,
        "type": "runbook",
        "tags": ["operations", "ci"],
    },
]


def add_entries(agent: Callable[[str], Access]) -> None:
    for document in _DOCUMENTS:
        run(write, agent("claude-code"), document)
    for place, (hours, name, tags, thousands, task, problem, solution) in enumerate(_WORK):
        usage = {
            "inputTokens": thousands * 900,
            "outputTokens": thousands * 100,
            "cost": round(thousands * _COST_OF_A_THOUSAND_TOKENS, 3),
        }
        said = {"name": task, "problem": problem, "solution": solution, "tags": tags}
        when = timezone.now() - timedelta(hours=hours)
        run(
            log,
            agent(name),
            {"id": f"work-{place}", "createdAt": when, **said, **usage, **_MORE.get(place, {})},
        )
    for role, content in _TURNS:
        run(add_turn, agent("booking-assistant"), {"id": "friday-berth", "role": role, "content": content})
    for memory in _MEMORIES:
        run(remember, agent("booking-assistant" if "userId" in memory else "claude-code"), memory)
