import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from base.errors import Conflict
from memory_site.storage.upgrades import bring_up_to_date
from tests.support.engines import ENGINE
from tests.support.installation import Installation

# One of Django's own migrations stands for a release: before it, a table had another column.
GO_BACK = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
MigrationExecutor(connection).migrate([("contenttypes", "0001_initial")])
"""

FAIL_AT_THE_END = """
from django.db import OperationalError
from django.db.models.signals import post_migrate
from memory_site.storage.upgrades import bring_up_to_date
from base.errors import Unavailable
def fail(error=OperationalError, **_):
    raise error("Disk on fire")
post_migrate.connect(fail)
try:
    bring_up_to_date()
except Unavailable as refusal:
    print(refusal.message)
"""


def run_python(installation, code):
    return installation.run("shell", "--no-imports", "--command", code)


def run_sql(installation, sql):
    return run_python(installation, f"from django.db import connection; connection.cursor().execute({sql!r})")


@pytest.fixture
def outdated(installation):
    installation.run("write", "/plan", stdin="Ship on Friday")
    run_python(installation, GO_BACK)
    return installation


def test_an_earlier_releases_data_is_backed_up_upgraded_and_restorable(outdated, tmp_path):
    outdated.run("backup", by_hand := tmp_path / "by-hand.backup")
    upgrade = outdated.attempt("read", "/plan")
    assert upgrade.stdout == "Ship on Friday"
    automatic = list(outdated.data_dir.glob("backups/before-upgrade-*"))
    if ENGINE in ("sqlite", "libsql"):
        assert str(automatic[0]) in upgrade.stderr

    later = Installation(tmp_path / "later")
    later.run("restore-backup", [*automatic, by_hand][0])
    assert "/plan" in later.run("search", "friday")


@pytest.mark.engine("sqlite", "libsql")
def test_an_upgrade_that_cannot_be_backed_up_is_not_begun(outdated):
    (outdated.data_dir / "backups").write_text("A file in the folder's place")
    assert outdated.attempt("migrate").returncode == 1
    assert "[ ] 0002_remove_content_type_name" in outdated.run("showmigrations")


@pytest.mark.engine("sqlite", "libsql", "postgresql")
def test_an_upgrade_that_fails_at_its_last_step_changes_nothing(outdated):
    before = outdated.run("showmigrations")
    assert "Disk on fire" in run_python(outdated, FAIL_AT_THE_END)
    assert outdated.run("showmigrations") == before


def test_a_newer_releases_database_is_refused(db):
    MigrationRecorder(connection).record_applied("documents", "0999_from_the_future")
    with pytest.raises(Conflict, match=r"newer release.*documents\.0999_from_the_future.*Upgrade Memory"):
        bring_up_to_date()


def test_another_applications_database_is_refused_and_left_alone(installation):
    run_sql(installation, "CREATE TABLE orders (id integer)")
    refused = installation.attempt("space", "list")
    assert refused.returncode == 1
    assert "another application's tables, such as orders" in refused.stderr
    tables = "from django.db import connection; print(connection.introspection.table_names())"
    assert run_python(installation, tables) == "['orders']\n"
