"""The table of identities."""

from django.db import models

from spaces.keys import KeyField
from spaces.models import Space


class IdentityKind(models.TextChoices):
    REMOTE = "remote"
    FOLDER = "folder"
    FORMER_NAME = "former name"  # A project that was merged into another.


class Identity(models.Model):
    """Something by which a project is recognised.

    A merge does not edit a row's project. It retires the row and adds another with the same key, so that the
    ledger can point to both.
    """

    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    key = KeyField()  # A digest of the kind and the value, which may be too long for an index.
    kind = models.CharField(max_length=16, choices=IdentityKind)
    value = models.TextField()
    project = models.TextField()  # Blank for a folder that was never seen without a remote.
    live = models.BooleanField(default=True)
    created_at = models.DateTimeField()

    # For a folder: the repository that was last seen there. If it had a remote, that decides the project.
    remote = models.TextField(default="")
    cloned_at = models.BigIntegerField(default=0)

    class Meta:
        verbose_name_plural = "identities"
        constraints = [
            models.UniqueConstraint(
                fields=["space", "key"], condition=models.Q(live=True), name="one_live_identity"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.value}"
