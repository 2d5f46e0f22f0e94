"""Gives each passage the time at which it was written. For those that exist, that of their item has to do."""

from typing import Any

from django.db import migrations, models
from django.utils import timezone


def fill(apps: Any, editor: Any) -> None:
    items = apps.get_model("search", "Item").objects.filter(pk=models.OuterRef("item"))
    apps.get_model("search", "Passage").objects.update(written_at=models.Subquery(items.values("updated_at")))


class Migration(migrations.Migration):
    dependencies = [("search", "0005_actor")]

    operations = [
        migrations.AddField(
            "passage", "written_at", models.DateTimeField(default=timezone.now), preserve_default=False
        ),
        migrations.AddField("passage", "older_lines", models.JSONField(null=True)),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
