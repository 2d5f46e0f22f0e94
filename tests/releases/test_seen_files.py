"""0.1.0 kept the files that it had seen in two tables. Losing them would bring deleted things back."""

import json
import subprocess
import sys

from tests.support.installation import REPOSITORY

UPGRADE = """
import json
from memory_site.startup import configure_django, open_store
configure_django()
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from documents.models import SeenFile
from memory_site.storage.databases.upkeep import database

with database().migrating():
    released = MigrationExecutor(connection).migrate([("documents", "0004_project_file")]).apps
space = released.get_model("spaces.Space").objects.create(name="default")
released.get_model("documents.KnowledgeFile").objects.create(space=space, key="/knowledge/é", digest="1")
for name, digest in (("memory.json", "2"), ("context.json", ""), ("0" * 32, "3")):
    row = {"name": name, "digest": digest, "text": f"text{digest}", "stamp": f"state{digest}"}
    released.get_model("documents.ProjectFile").objects.create(space=space, **row)
open_store()
columns = ("origin", "name", "fingerprint", "text", "space_state")
print(json.dumps(sorted(SeenFile.objects.filter(space=space.pk).values_list(*columns))))
"""


def test_an_upgrade_keeps_every_file_that_was_seen(installation):
    done = subprocess.run(
        [sys.executable, "-c", UPGRADE], cwd=REPOSITORY, env=installation.environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout) == [
        ["graph-file", "0" * 32, "3", "text3", "state3"],
        ["knowledge", "/knowledge/é", "1", "", ""],
        ["mcp-folder", "context.json", "", "text", "state"],
        ["mcp-folder", "memory.json", "2", "text2", "state2"],
    ]
