"""The visitors' demo: a space of its own about Tidepool, an invented service that books boat moorings."""

from django.conf import settings
from django.db import transaction

from base.errors import NotFound
from memory_site.web.demo.entries import add_entries
from memory_site.web.demo.graph import add_graph
from memory_site.web.demo.notes import add_notes
from spaces.access import sample_access
from spaces.models import Space

SPACE_NAME = "(demo)"  # No one can give a space of their own this name.


def open_demo() -> Space:
    """Return the demo's space, which is filled with its samples at the first visit."""
    if not settings.MEMORY.demo:
        raise NotFound("There is no page at this address.")
    if found := Space.objects.filter(name=SPACE_NAME, is_demo=True).first():
        return found
    with transaction.atomic():
        space, created = Space.objects.get_or_create(name=SPACE_NAME, is_demo=True)
        for add_samples in (add_notes, add_graph, add_entries) if created else ():
            add_samples(lambda agent: sample_access(space, agent=agent))
    return space
