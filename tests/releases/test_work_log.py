"""In 0.1.0, no entry was marked as a failure, and a cause among an entry's effects was a link both ways."""

LOG = "id,name,problem,causeIds,effectIds\nbug,Login fails,p,,fix\nfix,Mend it,p,bug,bug\n"
AS_RELEASED = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from journal.models import Consequence, Entry
from memory_site.storage.databases.upkeep import database
fix = Entry.objects.get(key="fix")
Consequence.objects.create(space=fix.space, stated_by=fix, cause="fix", effect="bug")
with database().migrating():
    MigrationExecutor(connection).migrate([("journal", "0004_session_index")])
"""
SHOW = """
from journal.models import Consequence, Entry
print(*Entry.objects.filter(is_failure=True), set(Consequence.objects.values_list("cause", "effect")))
"""


def test_an_upgrade_marks_the_failures_and_drops_the_links_that_point_back(installation, tmp_path):
    (file := tmp_path / "log.csv").write_text(LOG)
    installation.run("import", file)
    installation.run("shell", "--no-imports", "--command", AS_RELEASED)
    installation.run("read", "entry:fix")
    assert installation.run("shell", "--no-imports", "--command", SHOW) == "entry:bug {('bug', 'fix')}\n"
