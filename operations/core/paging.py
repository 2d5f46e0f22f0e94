"""The `limit` and `offset` arguments of operations that return a page.

Each operation declares the two itself, because a base class would move them to the front of a tool's schema.
"""

from typing import Annotated, Protocol

from operations.core.fields import Limit, at_most

ListLimit = Annotated[Limit, at_most(200)]
SearchLimit = Annotated[Limit, at_most(50)]


class Paged(Protocol):
    limit: int
    offset: int


def page_slice(arguments: Paged) -> slice:
    return slice(arguments.offset, arguments.offset + arguments.limit)
