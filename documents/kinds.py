"""The kinds of document. The path decides the kind, so a move or an import cannot make the two disagree."""

from django.db import models

from base.paths import is_inside, path_key

ENTITIES = "/entities"
PERSONAS = "/personas"
TASK = "/current-task"  # This is both the path and its key.


class DocumentKind(models.TextChoices):
    NOTE = "note"
    ENTITY = "entity"
    PERSONA = "persona"
    TASK = "task"


def kind_of(path: str) -> DocumentKind:
    if is_inside(path, ENTITIES):
        return DocumentKind.ENTITY
    if is_inside(path, PERSONAS):
        return DocumentKind.PERSONA
    return DocumentKind.TASK if path_key(path) == TASK else DocumentKind.NOTE
