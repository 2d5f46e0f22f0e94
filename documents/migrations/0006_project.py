"""Gives each document, and its item in the index, the project in whose folder it lies."""

import unicodedata
from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models


def fill_projects(apps: Apps, editor: object) -> None:
    for model in ("documents.Document", "search.Item"):
        _fill(apps.get_model(model).objects.all())


def _fill(rows: "models.QuerySet[Any]") -> None:
    in_projects = rows.filter(key__startswith="/projects/").values_list("pk", "path")
    by_project: dict[str, list[int]] = {}
    for pk, path in in_projects:
        if len(segments := path.split("/")) > 3:
            name = unicodedata.normalize("NFC", unicodedata.normalize("NFD", segments[2]).casefold())
            by_project.setdefault(name, []).append(pk)
    for name, ids in by_project.items():
        for start in range(0, len(ids), 500):
            rows.filter(pk__in=ids[start : start + 500]).update(project=name)


class Migration(migrations.Migration):
    dependencies = [("documents", "0005_seen_file"), ("search", "0003_project")]

    operations = [
        migrations.AddField("document", "project", models.TextField(default="")),
        migrations.RunPython(fill_projects, migrations.RunPython.noop),
    ]
