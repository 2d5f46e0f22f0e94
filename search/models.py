"""The tables of the search index. All of them are derived, and `memory reindex` rebuilds them."""

from django.db import models

from spaces.keys import KeyField
from spaces.models import Space

# The kind of a transcript's turn. Each turn is an item, and those with one path make one search result.
SESSION = "session"
AGENT = "assistant"  # The role of an agent's turn, which counts for less than the person's.


class Shelf(models.IntegerChoices):
    """Says whether an item is a live document, a document in the trash or a journal entry.

    Documents and entries are numbered separately, so it takes a shelf and a ref to identify an item.
    """

    DOCUMENTS = 1
    TRASH = 2
    ENTRIES = 3


class Item(models.Model):
    """The index's copy of one document or entry, with the fields that results show and filters test."""

    FOLDER_FIELD = "key"
    PROJECT_FIELDS = ("project",)

    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    shelf = models.SmallIntegerField(choices=Shelf)
    ref = models.BigIntegerField()  # The primary key of the document or entry.
    key = KeyField()
    kind = models.CharField(max_length=16)
    type = models.TextField()
    project = models.TextField(default="")
    user_id = models.TextField()
    turn = models.IntegerField(null=True)
    role = models.CharField(max_length=16, default="")
    updated_at = models.DateTimeField()
    actor = models.TextField(default="")  # Who wrote it last, as that is shown.
    dated_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    path = models.TextField()
    title = models.TextField()
    tags = models.JSONField()
    facets_digest = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["shelf", "ref"], name="one_item_for_a_ref")]
        indexes = [
            models.Index(fields=["space", "key"], name="item_by_key"),
            models.Index(fields=["space", "updated_at"], name="item_by_time"),
            models.Index(
                fields=["space", "path"],
                condition=models.Q(shelf=Shelf.ENTRIES.value),
                name="entry_item_by_path",
            ),
        ]


class Facet(models.Model):
    """One tag or metadata value of an item, as a row that every engine can index."""

    FOLDER_FIELD = "item__key"
    PROJECT_FIELDS = ("item__project",)

    item = models.ForeignKey(Item, models.CASCADE, related_name="facets")
    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    shelf = models.SmallIntegerField(choices=Shelf)
    ref = models.BigIntegerField()
    name = KeyField()
    text = KeyField()
    number = models.FloatField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["space", "shelf", "name", "text", "number", "ref"], name="facet_by_value"),
            models.Index(fields=["shelf", "ref", "name"], name="facet_by_ref"),
        ]


class Passage(models.Model):
    """A piece of an item's text. Its words never change: an edit makes a new row, with a higher id."""

    FOLDER_FIELD = "item__key"
    PROJECT_FIELDS = ("item__project",)

    item = models.ForeignKey(Item, models.CASCADE, related_name="passages", db_index=False)
    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    position = models.IntegerField()
    length = models.IntegerField()  # In words.
    digest = models.CharField(max_length=24)
    written_at = models.DateTimeField()  # An edit elsewhere in its document does not change this.
    older_lines = models.JSONField(null=True)  # By ISO time, the numbers of the lines that an edit has kept.
    context = models.TextField()
    heading = models.TextField()
    text = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["item", "position", "digest"], name="passage_by_item"),
            models.Index(fields=["space", "id", "item", "position", "length"], name="passage_by_space"),
        ]


class Vector(models.Model):
    """One model's embedding of a passage. A row without data is a worker's claim to make that embedding."""

    FOLDER_FIELD = "passage__item__key"
    PROJECT_FIELDS = ("passage__item__project",)

    passage = models.ForeignKey(Passage, models.CASCADE, related_name="vectors", db_index=False)
    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    model = models.CharField(max_length=16)
    claimed_until = models.DateTimeField(null=True)
    data = models.BinaryField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["passage", "model"], name="one_vector_for_a_model")]
        indexes = [models.Index(fields=["space", "model", "claimed_until"], name="vector_by_model")]


class Change(models.Model):
    """One write to a space's index. The latest are kept, so that each process can update its snapshot."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    # A random number. An id can be reused after a rollback or a restored backup, but a stamp is not.
    stamp = models.BigIntegerField()
    items = models.JSONField()  # Ids of items that were added, changed or dropped.
    embedded = models.JSONField()  # Ids of passages that got a vector.

    class Meta:
        indexes = [models.Index(fields=["space", "id"], name="change_by_space")]


class Supersession(models.Model):
    """One text that a document declares outdated: a document, a section of one, an entry or a session.

    The documents keep these rows. A row stays with the document that it found, through moves and the trash.
    """

    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    successor = models.BigIntegerField()  # The ref of the document that declares it.
    opening = models.IntegerField()  # The position of that document's first passage below its front matter.

    # What is declared, as in `documents.superseding.declarations.Declaration`.
    name = models.TextField()
    heading = models.TextField()
    exact = models.BooleanField()
    within = models.TextField()

    # What that leads to.
    ending = models.TextField()  # The name's last segment, while a document that arrives may take it over.
    target = models.BigIntegerField(null=True)  # The ref of a document.
    entry = models.TextField()  # Or the path of an entry or a session.
    start = models.IntegerField()  # With a heading: the positions of the section's passages, as a range.
    stop = models.IntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["successor"], name="supersession_by_successor"),
            models.Index(fields=["target"], name="supersession_by_target"),
            models.Index(fields=["space", "ending"], name="supersession_by_ending"),
        ]
