"""Values from a page's address, for the services that do not check their own as operations do."""

from base.errors import InvalidArgument
from base.metadata import check_storable
from memory_site.web.frame.visits import Visit
from operations.core.fields import LARGEST_INTEGER


def text_in(visit: Visit, name: str) -> str:
    text = visit.request.GET.get(name, "").strip()
    check_storable(text, name=f"`{name}`", levels=0)
    return text


def number_in(visit: Visit, name: str) -> int:
    """0 when it is left out."""
    text = text_in(visit, name) or "0"
    if not (text.isdecimal() and len(text) <= 10 and int(text) <= LARGEST_INTEGER):
        raise InvalidArgument(f"`{name}` in the address must be a whole number.")
    return int(text)
