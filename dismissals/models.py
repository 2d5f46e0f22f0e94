"""The table of dismissals. It holds digests and numbers, and no text."""

from django.db import models

from search.models import Shelf
from spaces.keys import KeyField
from spaces.models import Space


class Dismissal(models.Model):
    """A finding of the review that is not to be shown again. An undo keeps the row and clears `live`."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    digest = KeyField()  # Of what was found.
    kind = models.CharField(max_length=16)
    live = models.BooleanField(default=True)

    # The document or entry that it is about. The feed names it, and its place says which tokens see this row.
    shelf = models.SmallIntegerField(choices=Shelf)
    ref = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "digest"], name="one_dismissal_a_digest")]
