"""Filters and pages, which live in the address."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from base.errors import InvalidArgument, InvalidQuery, UnknownAgent
from memory_site.web.frame.visits import Visit
from operations.core.operation import Operation
from operations.core.replies import Reply

R = TypeVar("R", bound=Reply)

PAGE_SIZE = 50


def asked(visit: Visit, names: Sequence[str]) -> dict[str, str]:
    return {name: value for name in names if (value := visit.request.GET.get(name, "").strip())}


def attempt(visit: Visit, operation: Operation[Any, R], arguments: Mapping[str, Any]) -> tuple[R | None, str]:
    """The reply, or what is wrong with the form, so that the page can keep what was typed."""
    try:
        return visit.run(operation, **arguments), ""
    except (InvalidArgument, InvalidQuery, UnknownAgent) as refusal:
        return None, refusal.message


@dataclass(frozen=True)
class Pager:
    offset: int

    @classmethod
    def of(cls, visit: Visit) -> "Pager":
        text = visit.request.GET.get("offset", "")
        return cls(int(text) if text.isdecimal() and len(text) < 10 else 0)

    @property
    def arguments(self) -> dict[str, int]:
        return {"offset": self.offset, "limit": PAGE_SIZE}

    @property
    def previous(self) -> int:
        return max(self.offset - PAGE_SIZE, 0)

    @property
    def following(self) -> int:
        return self.offset + PAGE_SIZE
