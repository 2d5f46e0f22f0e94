"""Gives each item of the index the name of the actor who wrote it last."""

from typing import Any

from django.db import migrations, models
from django.db.models.functions import Coalesce

DOCUMENT_SHELVES, ENTRY_SHELVES = (1, 2), (3,)


def fill_actors(apps: Any, editor: object) -> None:
    items = apps.get_model("search", "Item").objects
    for model, name, shelves in (
        ("documents.Document", "updated_by", DOCUMENT_SHELVES),
        ("journal.Entry", "actor__name", ENTRY_SHELVES),
    ):
        actor = apps.get_model(model).objects.filter(pk=models.OuterRef("ref")).values(name)
        items.filter(shelf__in=shelves).update(
            actor=Coalesce(models.Subquery(actor), models.Value(""), output_field=models.TextField())
        )


class Migration(migrations.Migration):
    dependencies = [
        ("search", "0004_sessions"),
        ("documents", "0007_project_tasks"),
        ("journal", "0004_session_index"),
    ]

    operations = [
        migrations.AddField("item", "actor", models.TextField(default="")),
        migrations.RunPython(fill_actors, migrations.RunPython.noop),
    ]
