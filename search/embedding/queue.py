"""The embedding queue, which is all passages without a vector. Claims keep two processes off one passage."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.db.models import Exists, OuterRef, Subquery
from django.utils import timezone

from base.prepared import Prepared
from search.changes import announce
from search.embedding.loading import loader
from search.embedding.wording import embedded_text
from search.models import AGENT, Passage, Vector
from spaces.access import Access
from spaces.locking import writing
from spaces.models import Space

_LAST_OF_A_SPACE = Passage.objects.filter(space=OuterRef("pk")).order_by("-pk").values("pk")[:1]
_NEWEST = Prepared(Space.objects.annotate(newest=Subquery(_LAST_OF_A_SPACE)).values_list("pk", "newest"))


def pending_count(access: Access) -> int:
    """Count the passages that this access sees and that still wait for a vector."""
    if (current := loader()) is None:
        return 0
    waiting = access.query(Passage).count()
    if embedder := current.embedder:
        waiting -= access.query(Vector).filter(model=embedder.key, claimed_until=None).count()
    return max(waiting, 0)


def newest_passages() -> dict[int, int]:
    """Map the id of each space that has passages to its highest passage id."""
    return {space_id: passage_id for space_id, passage_id in _NEWEST.rows() if passage_id}


def unembedded(space_id: int, model: str, *, after: int, up_to: int) -> tuple[list[int], list[int]]:
    """List the passages in a range of ids that lack this model's vector: most, and those of agents' turns."""
    made = Vector.objects.filter(passage=OuterRef("pk"), model=model, claimed_until=None)
    passages = Passage.objects.filter(~Exists(made), space=space_id, pk__gt=after, pk__lte=up_to)
    rows = list(passages.order_by("pk").values_list("pk", "item__role"))
    return [pk for pk, role in rows if role != AGENT], [pk for pk, role in rows if role == AGENT]


def claim(space_id: int, model: str, ids: Sequence[int], *, seconds: int) -> tuple[dict[int, str], list[int]]:
    """Claim passages to embed. Return their texts by id, and the ids that other processes have claimed."""
    free, busy = _unclaimed(model, ids)
    if not free:
        return {}, busy  # The first check spares us the wait for the write lock.
    with writing(Space(pk=space_id)):
        free, busy = _unclaimed(model, ids)
        rows = Passage.objects.filter(pk__in=free).order_by("pk").values_list("pk", "context", "text")
        texts = {pk: embedded_text(context, text) for pk, context, text in rows}
        until = timezone.now() + timedelta(seconds=seconds)
        Vector.objects.filter(passage__in=free, model=model).delete()
        Vector.objects.bulk_create(
            Vector(passage_id=pk, space_id=space_id, model=model, claimed_until=until) for pk in texts
        )
    return texts, busy


def settle(space_id: int, model: str, claimed: Sequence[int], vectors: Mapping[int, bytes]) -> None:
    """Store the vectors that were made, and give up the claims on the rest."""
    with writing(Space(pk=space_id)):
        # A passage that was rewritten meanwhile has lost its claim.
        claims = Vector.objects.filter(passage__in=claimed, model=model, claimed_until__isnull=False)
        made = [pk for pk in claims.values_list("passage", flat=True) if pk in vectors]
        claims.delete()
        Vector.objects.bulk_create(
            Vector(passage_id=pk, space_id=space_id, model=model, data=vectors[pk]) for pk in made
        )
        if made:
            announce(space_id, embedded=made)


def _unclaimed(model: str, ids: Sequence[int]) -> tuple[list[int], list[int]]:
    now = timezone.now()
    taken = dict(Vector.objects.filter(passage__in=ids, model=model).values_list("passage", "claimed_until"))
    busy = [pk for pk, until in taken.items() if until and until > now]
    return [pk for pk in ids if taken.get(pk, now) and pk not in busy], busy
