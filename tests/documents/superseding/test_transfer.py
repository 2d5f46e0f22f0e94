"""What is superseded stays so through an export, an import and an upgrade."""

import pytest

from spaces.tenancy import get_space
from tests.support.agent import Agent
from tests.support.files import export_folder, folder_contents, import_path, make_folder

AS_RELEASED = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from memory_site.storage.databases.upkeep import database
with database().migrating():
    MigrationExecutor(connection).migrate([("search", "0006_written_at")])
    MigrationExecutor(connection).migrate([("documents", "0008_seen_documents")])
"""


@pytest.mark.parametrize("folder", ["", "/imported"])
def test_an_export_carries_it_with_its_history(owner, outsider, tmp_path, folder):
    owner.write("/new", "New.")
    for name in ("moved", "replaced", "purged", "whole"):
        owner.write(f"/{name}", "## Part\n\nOld.")
    owner.edit("/new", "set", supersedes=["/whole"])
    owner.edit("/new", "set", supersedes=["/moved#Part", "/replaced", "/purged"])
    owner.edit("/moved", "move", to="/archive/moved")
    owner.edit("/replaced", "move", to="/archive/replaced")
    owner.call("delete", path="/purged", permanent=True)
    for path in ("/replaced", "/purged"):
        owner.write(path, "Something else.")
    export = export_folder(owner, tmp_path / "export")
    import_path(outsider, export, folder=folder or "/")
    assert outsider.read(f"{folder}/new")["supersedes"] == [
        f"{folder}/archive/moved#Part",
        f"{folder}/archive/replaced",
    ]
    outsider.call("restore", path=f"{folder}/new", version=2)
    assert outsider.read(f"{folder}/new")["supersedes"] == [f"{folder}/whole"]
    listed = owner.listed()
    import_path(owner, export)
    assert (owner.listed(), owner.read("/new")["version"]) == (listed, 3)


def test_a_limited_token_neither_exports_nor_imports_what_is_outside(owner, outsider, tmp_path):
    owner.write("/vault", "Hidden.")
    owner.write("/shop/a", "New.", supersedes=["/vault"])
    owner.write("/shop/a", "Newer.", tags=["x"])
    export = export_folder(Agent(get_space(), "shop", folder="/shop"), tmp_path / "limited")
    assert "vault" not in str(folder_contents(export))
    outsider.write("/vault", "Hidden.")
    import_path(Agent(outsider.access.space, "shop", folder="/shop"), export_folder(owner, tmp_path / "all"))
    assert (outsider.read("/shop/a")["content"], outsider.read("/vault").get("supersededBy")) == (
        "Newer.",
        None,
    )


def test_imported_files_are_kept_whatever_their_front_matter_names(owner, tmp_path):
    names = {"a": "b", "b": "a", "c": "c", "d": "nothing"}
    files = {f"{name}.md": f"---\nsupersedes: [[{other}]]\n---\nText." for name, other in names.items()}
    import_path(owner, make_folder(tmp_path / "vault", files))
    successors = [owner.read(f"/{name}").get("supersededBy") for name in names]
    assert successors == [None, owner.read("/a")["path"], None, None]


@pytest.mark.engine("sqlite")
def test_the_commands_declare_it_and_an_upgrade_finds_stored_front_matter(installation):
    installation.run("write", "/old", stdin="It is kestrel.")
    installation.run("write", "/new", stdin="---\nsupersedes: old\n---\nIt is heron.")
    installation.run("shell", "--no-imports", "--command", AS_RELEASED)
    assert "(superseded by /new)" in installation.run("search", "kestrel")
    installation.run("write", "/newest", "--supersedes", "/new", stdin="It is crane.")
    assert '"supersededBy": "/newest"' in installation.run("read", "/old", "--at", "0s", "--json")
