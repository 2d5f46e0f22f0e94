"""Loads what recall needs when a worker starts. A first search can take longer than a hook waits."""

import logging
import time

from django.db import connection
from django.db.models import Exists, OuterRef

from journal.models import FROM_TRANSCRIPT, Entry
from search.embedding.loading import loader
from spaces.models import Space

logger = logging.getLogger(__name__)

_SPACES = 4
_MODEL_SECONDS = 30


def warm_up() -> None:
    """Load the snapshots of the first spaces that hold sessions. Run it in a thread of its own."""
    try:
        sessions = Entry.objects.filter(FROM_TRANSCRIPT, space=OuterRef("pk"))
        spaces = Space.objects.filter(Exists(sessions), is_demo=False).order_by("pk")[:_SPACES]
        for space_id in list(spaces.values_list("pk", flat=True)):
            _load(space_id)
    except Exception:
        logger.warning(
            "The search index was not loaded ahead, so the first search will load it.", exc_info=True
        )
    finally:
        connection.close()


def _load(space_id: int) -> None:
    from search.embedding.vectors import VectorModel
    from search.querying import snapshot

    snapshot.current(space_id, None)
    # The embedding worker loads the model, since only it stops cleanly if the process ends meanwhile.
    source, deadline = loader(), time.monotonic() + _MODEL_SECONDS
    while source and not (source.embedder or source.failure) and time.monotonic() < deadline:
        time.sleep(0.1)
    if source and (embedder := source.embedder):
        snapshot.current(space_id, VectorModel(embedder.key, embedder.size))
