"""A document's kind follows from where it lies, so that a move or an import cannot make the two disagree."""

from django.db import models

from base.paths import is_inside, path_key

ENTITIES = "/entities"
PERSONAS = "/personas"
TASK = "/current-task"  # It is its own key.


class Kind(models.TextChoices):
    NOTE = "note"
    ENTITY = "entity"
    PERSONA = "persona"
    TASK = "task"


def kind_of(path: str) -> Kind:
    if is_inside(path, ENTITIES):
        return Kind.ENTITY
    if is_inside(path, PERSONAS):
        return Kind.PERSONA
    return Kind.TASK if path_key(path) == TASK else Kind.NOTE
