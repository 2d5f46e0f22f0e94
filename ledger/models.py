"""The tables of the ledger. They hold no text but paths, and point to the states that the stores keep."""

from django.db import models

from spaces.keys import KeyField
from spaces.models import Actor, Space


class StoreId(models.IntegerChoices):
    """The kinds of thing that a change can touch. An undo goes through them in this order."""

    DOCUMENTS = 1
    RELATIONS = 2
    ENTRIES = 3
    IDENTITIES = 4
    DISMISSALS = 5
    ATTACHMENTS = 6


class Change(models.Model):
    """One call that changed something."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    actor = models.ForeignKey(Actor, models.RESTRICT, related_name="+", db_index=False)
    operation = models.CharField(max_length=64)
    at = models.DateTimeField()
    ended_at = models.DateTimeField()  # The time of its last item. A long call, like an import, has many.

    class Meta:
        indexes = [
            models.Index(fields=["space", "id"], name="ledger_change_by_space"),
            models.Index(fields=["actor", "id"], name="ledger_change_by_actor"),
        ]


class ChangeItem(models.Model):
    """What a change did to one thing. Within a space, ids are in the order in which things happened.

    `before` and `after` name two states of the thing in its store: for a document they are version numbers,
    and for an entry or a relation they are the ids of rows.
    """

    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    change = models.ForeignKey(Change, models.CASCADE, related_name="items")
    store = models.SmallIntegerField(choices=StoreId)
    subject = KeyField()  # Which thing: a document's id, an entry's id or a relation's digest.
    path = models.TextField()  # As it was after the change.
    action = models.CharField(max_length=16)
    before = models.BigIntegerField(null=True)  # None: there was no such thing.
    after = models.BigIntegerField()
    trashed = models.BooleanField()  # Whether the state `after` is in the trash.
    cause = models.BigIntegerField(null=True)  # For a relation that only followed its entity: the document.
    reverts = models.JSONField(null=True)  # For an item of an undo: the ids of the items that it took back.

    class Meta:
        indexes = [
            models.Index(fields=["space", "store", "subject", "id"], name="ledger_item_by_subject"),
            models.Index(fields=["space", "id", "trashed"], name="ledger_item_by_space"),
        ]

    @property
    def key(self) -> str:
        return thing_key(self.store, self.subject)


def thing_key(store: int, subject: object) -> str:
    """Name a thing in a way that is unique in its space and that lasts through moves."""
    return f"{int(store)}:{subject}"
