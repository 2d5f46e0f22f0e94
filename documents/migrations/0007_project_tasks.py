"""Makes each note at /projects/<name>/current-task that project's task, which search does not cover.

Only derived data changes. The text, the fields and the history stay as they are.
"""

import re
from typing import Any

from django.db import migrations, models

TASK_KEY = re.compile(r"/projects/[^/]+/current-task")
DOCUMENT_SHELVES = (1, 2)
REMOVE_TEXT = {
    "sqlite": "DELETE FROM search_text WHERE rowid = (%s << 36) + %s",
    "postgresql": "DELETE FROM search_text WHERE space_id = %s AND passage_id = %s",
}


def mark_tasks(apps: Any, editor: Any) -> None:
    documents = apps.get_model("documents", "Document").objects
    items, passages = (apps.get_model("search", name).objects for name in ("Item", "Passage"))
    named = documents.filter(key__endswith="/current-task").values_list("pk", "key")
    for pk in [pk for pk, key in named if TASK_KEY.fullmatch(key)]:
        documents.filter(pk=pk).update(kind="task")
        item = items.filter(shelf__in=DOCUMENT_SHELVES, ref=pk)
        item.update(kind="task")
        for ids in list(passages.filter(item__in=item).values_list("space", "pk")):
            editor.execute(REMOVE_TEXT[editor.connection.vendor], ids)
        passages.filter(item__in=item).delete()


class Migration(migrations.Migration):
    dependencies = [("documents", "0006_project"), ("search", "0003_project")]

    operations = [
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("kind", "task")), fields=["space", "shelf", "key"], name="document_tasks"
            ),
        ),
        migrations.RunPython(mark_tasks, migrations.RunPython.noop),
    ]
