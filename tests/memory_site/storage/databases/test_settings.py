from dataclasses import replace

import pytest

from base.errors import InvalidArgument
from memory_site.storage import databases
from memory_site.storage.databases import database_settings


@pytest.fixture
def settings_for(settings, tmp_path):
    plain = replace(settings.MEMORY, data_dir=tmp_path, database_url="", turso_url="")
    return lambda **values: database_settings(replace(plain, **values))


def test_two_databases_at_once_are_refused(settings_for):
    with pytest.raises(InvalidArgument, match="both set"):
        settings_for(database_url="postgresql://db.example/memory", turso_url="file:memory.db")


@pytest.mark.parametrize(("field", "extra"), [("database_url", "postgres"), ("turso_url", "libsql")])
def test_a_missing_driver_names_its_extra(settings_for, monkeypatch, field, extra):
    monkeypatch.setattr(databases, "find_spec", lambda _: None)
    with pytest.raises(InvalidArgument, match=rf"\.\[{extra}\]"):
        settings_for(**{field: "anything"})


@pytest.mark.engine("libsql")
def test_a_relative_file_is_in_the_data_folder_wherever_a_command_starts(settings_for, tmp_path):
    assert settings_for(turso_url="file:my%20notes.db")["NAME"] == tmp_path / "my notes.db"
    for start in ("file:", "file://"):
        assert settings_for(turso_url=f"{start}{tmp_path.parent}/a.db")["NAME"] == tmp_path.parent / "a.db"


@pytest.mark.engine("libsql")
@pytest.mark.parametrize(
    "url",
    ["file:", "file:.", "file:missing/a.db", "file://a.db", "libsql://", "libsql://db.example?token=secret"],
)
def test_a_malformed_libsql_address_is_refused_by_name(settings_for, url):
    with pytest.raises(InvalidArgument, match="TURSO_DATABASE_URL") as caught:
        settings_for(turso_url=url)
    assert "secret" not in caught.value.message


@pytest.mark.engine("postgresql")
def test_a_postgresql_address_is_read_as_libpq_reads_it(settings_for):
    read = settings_for(
        database_url="postgres://a.b:p%40ss@db.example:6543/mem?sslmode=require&connect_timeout=9"
    )
    assert [read[key] for key in ("USER", "PASSWORD", "HOST", "PORT", "NAME")] == [
        *("a.b", "p@ss", "db.example", "6543", "mem")
    ]
    assert (read["OPTIONS"]["sslmode"], read["OPTIONS"]["connect_timeout"]) == ("require", "9")


@pytest.mark.engine("postgresql")
@pytest.mark.parametrize(
    "rest", ["secret@db.example", "secret@db.example/m?ssl=x", "a@secret@db.example/m", "secret%@h/m"]
)
def test_a_malformed_postgresql_address_is_refused_without_showing_its_password(settings_for, rest):
    with pytest.raises(InvalidArgument, match="MEMORY_DATABASE_URL") as caught:
        settings_for(database_url=f"postgresql://user:{rest}")
    assert "secret" not in caught.value.message
