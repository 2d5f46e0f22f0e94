"""In 0.1.0, a document at /projects/<name>/current-task was a note like any other."""

import json

from tests.support.installation import Installation

TEXT = "# Now\n\nPaint the zeppelin.\n"
# A note is written elsewhere, and put at the task's path behind the store's back, as 0.1.0 had it.
AS_RELEASED = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from documents.models import Document
from memory_site.storage.databases.upkeep import database
from search.models import Item
for model in (Document, Item):
    model.objects.filter(title="Now").update(
        path="/projects/Shop/Current-Task.md", key="/projects/shop/current-task"
    )
with database().migrating():
    MigrationExecutor(connection).migrate([("documents", "0006_project")])
"""


def test_a_note_at_a_projects_task_opens_whole_as_its_task_from_the_database_and_a_backup(
    installation, tmp_path
):
    installation.run("write", "/projects/shop/now", stdin=TEXT)
    installation.run("write", "/projects/shop/old/current-task", stdin="Inflate the zeppelin.")
    installation.run("shell", "--no-imports", "--command", AS_RELEASED)
    installation.run("backup", backup := tmp_path / "released.backup")
    restored = Installation(tmp_path / "restored")
    restored.run("restore-backup", backup)

    for upgraded in (installation, restored):
        assert upgraded.run("read", "/projects/shop/current-task") == TEXT
        assert "Paint the zeppelin" in upgraded.run("context", "--project", "shop")
        found = json.loads(upgraded.run("search", "zeppelin", "--json"))["results"]
        assert [result["path"] for result in found] == ["/projects/shop/old/current-task"]
        upgraded.run("doctor")
