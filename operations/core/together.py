"""Runs several operations as one change: all of them or none, with one row in the feed and one undo."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from base.database_errors import database_errors
from operations.core.operation import Operation, R, run
from operations.core.replies import Reply
from operations.core.scrubbing import finish_destroying
from spaces.access import Access, OpenChange
from spaces.locking import writing


@dataclass
class Calls:
    """Runs operations for one caller. `outcome` gathers their warnings, and names their change."""

    access: Access
    outcome: Reply = field(default_factory=Reply)

    def run(self, operation: Operation[Any, R], /, **arguments: Any) -> R:
        reply = run(operation, self.access, arguments)
        self.outcome.warnings = list(dict.fromkeys([*self.outcome.warnings, *reply.warnings]))
        self.outcome.recorded_as = reply.recorded_as or self.outcome.recorded_as
        return reply


@contextmanager
def one_change(access: Access) -> Iterator[Calls]:
    """Hold the space's write lock for the block, so what it reads between its calls stays current too."""
    calls = Calls(replace(access, change=OpenChange(is_shared=True)))
    with database_errors(), writing(access.space):
        yield calls
    if calls.access.change.has_destroyed:
        calls.outcome.warnings += finish_destroying()
