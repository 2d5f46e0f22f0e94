"""The kinds of document. The path decides the kind, so a move or an import cannot make the two disagree."""

from django.db import models

from base.paths import is_inside, path_key
from base.projects import project_folder, project_of

ENTITIES = "/entities"
PERSONAS = "/personas"
TASK = "/current-task"  # The general task. A project has its own, under the same name in its folder.


class DocumentKind(models.TextChoices):
    NOTE = "note"
    ENTITY = "entity"
    PERSONA = "persona"
    TASK = "task"


def task_path(project: str) -> str:
    """Give the path of a project's current task, or of the general one for a blank."""
    return project_folder(project) + TASK if project else TASK


def kind_of(path: str) -> DocumentKind:
    if is_inside(path, ENTITIES):
        return DocumentKind.ENTITY
    if is_inside(path, PERSONAS):
        return DocumentKind.PERSONA
    is_task = path_key(path) == path_key(task_path(project_of(path)))
    return DocumentKind.TASK if is_task else DocumentKind.NOTE
