"""A released migration must do the same for good, so it may not lean on code that goes on changing."""

import ast
import gzip
import sqlite3
from contextlib import closing
from itertools import product
from pathlib import Path

import pytest

from tests.support.installation import REPOSITORY

OWN_PACKAGES = {package.parent.name for package in REPOSITORY.glob("*/__init__.py")}
# A field's class, and the class of an error.
UNCHANGING = {"spaces.keys", "base.errors"}


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def schema_of(file):
    with closing(sqlite3.connect(file)) as database:
        return dict(database.execute("SELECT name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%'"))


def test_no_migration_imports_code_that_may_change():
    modules = {module for file in REPOSITORY.glob("*/migrations/0*.py") for module in imported_by(file)}

    assert {module for module in modules if module.split(".")[0] in OWN_PACKAGES} == UNCHANGING


@pytest.mark.engine("sqlite")
@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("*/*.sqlite3.gz")), ids=lambda file: file.parent.name
)
def test_a_new_database_has_the_same_tables_as_an_upgraded_one(installation, tmp_path, stored):
    released = tmp_path / "released"
    released.mkdir()
    (released / "memory.sqlite3").write_bytes(gzip.decompress(stored.read_bytes()))

    installation.run("migrate")
    installation.run("migrate", MEMORY_DATA_DIR=str(released))

    assert schema_of(installation.data_dir / "memory.sqlite3") == schema_of(released / "memory.sqlite3")


@pytest.mark.engine("sqlite")
def test_a_released_document_in_a_projects_folder_gets_that_project(installation):
    installation.data_dir.mkdir()
    file = installation.data_dir / "memory.sqlite3"
    file.write_bytes(gzip.decompress((Path(__file__).parent / "0.1.0/memory.sqlite3.gz").read_bytes()))
    projects = {"/Projects/Café/a/b": "café", "/projects/shop/plan": "shop", "/projects/shop": ""}
    tables = ("documents_document", "search_item")
    with closing(sqlite3.connect(file)) as database, database:
        keys = database.execute(
            "SELECT key FROM documents_document GROUP BY key HAVING count(*) = 1"
        ).fetchall()
        for table, (path, (key,)) in product(tables, list(zip(projects, keys, strict=False))):
            database.execute(f"UPDATE {table} SET path = ?, key = ? WHERE key = ?", (path, path.lower(), key))

    installation.run("migrate")

    with closing(sqlite3.connect(file)) as database:
        for table in tables:
            stored = dict(database.execute(f"SELECT path, project FROM {table}"))
            assert stored == dict.fromkeys(stored, "") | projects
