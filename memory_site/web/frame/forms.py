"""Reading a page's query string, paging, and keeping a refusal to show beside the form that caused it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

from base.errors import Forbidden, InvalidArgument, RateLimited, Refusal
from memory_site.web.frame.visits import Visit
from operations.core.fields import LARGEST_INTEGER

P = ParamSpec("P")
T = TypeVar("T")


def text_in(visit: Visit, name: str) -> str:
    return visit.request.GET.get(name, "").strip()


def texts_in(visit: Visit, names: Sequence[str]) -> dict[str, str]:
    """Return those of the named values in the query string that are not blank."""
    return {name: text for name in names if (text := text_in(visit, name))}


def number_in(visit: Visit, name: str) -> int:
    """Return a whole number from the query string, or 0 when it is left out."""
    text = text_in(visit, name) or "0"
    if not (text.isdecimal() and len(text) <= 10 and int(text) <= LARGEST_INTEGER):
        raise InvalidArgument(f"`{name}` in the address must be a whole number.")
    return int(text)


def attempt(action: Callable[P, T], /, *parts: P.args, **arguments: P.kwargs) -> tuple[T | None, str]:
    """Call `action`, and return its result or the problem with the form, so that the page keeps its input.

    A refusal that other input would not mend is raised, and so becomes an error page.
    """
    try:
        return action(*parts, **arguments), ""
    except Refusal as refusal:
        if isinstance(refusal, Forbidden | RateLimited) or refusal.status >= 500:
            raise
        return None, refusal.message


@dataclass(frozen=True)
class Pager:
    """The part of a long list that a page shows. `frame/pager.html` links to the parts around it."""

    offset: int
    size: int

    @classmethod
    def of(cls, visit: Visit, size: int = 50) -> "Pager":
        return cls(number_in(visit, "offset"), size)

    @property
    def arguments(self) -> dict[str, int]:
        return {"offset": self.offset, "limit": self.size}

    @property
    def previous(self) -> int | None:
        """The offset of the page before. It is None for the first page, whose address has no offset."""
        return self.offset - self.size if self.offset > self.size else None

    @property
    def end(self) -> int:
        return self.offset + self.size
