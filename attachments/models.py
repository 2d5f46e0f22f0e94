"""The tables of attachments, their versions, and the bytes that those refer to by digest."""

from django.db import models

from spaces.keys import KeyField
from spaces.models import Actor, Space

KIND = "attachment"  # What replies call one, beside the kinds of documents and entries.


class Action(models.TextChoices):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"  # Only replies say this, since such a write makes no version.
    MOVED = "moved"
    DELETED = "deleted"
    RESTORED = "restored"
    PURGED = "purged"  # Only replies say this too, since a purge leaves no version.


class Attachment(models.Model):
    """A file at its newest version. Changes to it go through `saving.save_state`.

    A path has one live attachment at most, but a move can leave others in the trash there.
    """

    FOLDER_FIELD = "key"
    PROJECT_FIELDS = ("project",)

    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    path = models.TextField()
    digest = models.CharField(max_length=64)  # SHA-256, in lower-case hex.
    size = models.BigIntegerField()
    trashed = models.BooleanField()
    version = models.PositiveIntegerField()
    created_at = models.DateTimeField()
    updated_at = models.DateTimeField()
    updated_by = models.TextField()  # The newest version's actor, as it is shown.

    # Derived from the path.
    key = KeyField()
    folder_key = KeyField()
    ending = KeyField()  # The key's last segment.
    project = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["space", "key"], condition=models.Q(trashed=False), name="one_attachment_at_a_path"
            )
        ]
        indexes = [
            models.Index(fields=["space", "key"], name="attachment_by_path"),
            models.Index(fields=["space", "ending"], name="attachment_by_ending"),
        ]

    def __str__(self) -> str:
        return self.path


class AttachmentVersion(models.Model):
    """One change to an attachment, with the whole state that it left."""

    FOLDER_FIELD = "attachment__key"
    PROJECT_FIELDS = ("attachment__project",)

    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    attachment = models.ForeignKey(Attachment, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    action = models.CharField(max_length=16, choices=Action)
    actor = models.ForeignKey(Actor, models.RESTRICT, related_name="+", db_index=False)
    label = models.TextField(default="")  # For imported history: the name that the export gave its actor.
    at = models.DateTimeField()
    path = models.TextField()
    digest = models.CharField(max_length=64)
    size = models.BigIntegerField()
    trashed = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["attachment", "number"], name="one_file_version_a_number")
        ]
        indexes = [models.Index(fields=["space", "digest"], name="file_version_by_digest")]

    @property
    def shown_actor(self) -> str:
        return self.label or self.actor.name


class Chunk(models.Model):
    """A piece of the bytes that have one digest. An empty file has none."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)
    position = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["space", "digest", "position"], name="one_chunk_a_position")
        ]
