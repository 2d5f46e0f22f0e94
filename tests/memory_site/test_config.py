import os
from pathlib import Path

import pytest

from base.errors import InvalidArgument
from memory_site.config import read_config


@pytest.fixture
def config_with(monkeypatch):
    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return read_config()

    return read


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MEMORY_DATA_DIR", __file__),
        ("MEMORY_DATA_DIR", "~no-such-user/memory"),
        ("MEMORY_DATA_DIR", "/" + "x" * 5000),
        ("MEMORY_KNOWLEDGE_DIR", __file__),
        ("MEMORY_UI_PASSWORD_HASH", "b2$12$mangled"),
        ("MEMORY_PUBLIC_URL", "notes.example.org"),
        ("MEMORY_PUBLIC_URL", "https://notes.example.org/memory"),
        ("MEMORY_PUBLIC_URL", "https://notes.example.org:port"),
        ("MEMORY_PUBLIC_URL", "https://notes example.org"),
        ("MEMORY_PUBLIC_URL", "https://[::1"),
        ("MEMORY_ALLOWED_HOSTS", "https://notes.example.org"),
        ("MEMORY_CORS_ORIGINS", "https://a.example.org, b.example.org"),
        ("MEMORY_MAX_VERSIONS", "0"),
        ("MEMORY_MAX_VERSIONS", "many"),
        ("MEMORY_RATE_LIMIT", "-1"),
        ("MEMORY_RATE_LIMIT", "1.5"),
        ("MEMORY_RATE_LIMIT", "9" * 30),
        ("MEMORY_DEMO", "maybe"),
        ("MEMORY_EMBEDDING_URL", "localhost:11434"),
        ("MEMORY_LLM_URL", "ftp://localhost"),
        ("MEMORY_LLM_URL", "http://localhost:hunter2"),
        ("MEMORY_SERVER_URL", "http://"),
        ("MEMORY_SYNC_INTERVAL", "5s"),
        ("MEMORY_DATABASE_URL", "mysql://root:hunter2@localhost/memory"),
        ("TURSO_DATABASE_URL", "memory.db"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_malformed_value_is_refused_by_name_and_not_quoted(config_with, name, value):
    with pytest.raises(InvalidArgument) as refused:
        config_with(**{name: value})
    assert refused.value.message.startswith(f"{name} is malformed")
    assert "hunter2" not in refused.value.message


def test_a_malformed_value_stops_the_server_before_it_makes_anything(installation):
    done = installation.attempt("serve", "--port", 0, MEMORY_RATE_LIMIT="lots")
    assert done.returncode == 1
    assert "MEMORY_RATE_LIMIT" in done.stderr
    assert not installation.data_dir.exists()


def test_a_blank_value_counts_as_unset(config_with):
    config = config_with(MEMORY_RATE_LIMIT=" ", MEMORY_MAX_VERSIONS="", MEMORY_DEMO="", MEMORY_PUBLIC_URL="")
    assert (config.rate_limit, config.max_versions, config.demo, config.public_url) == (6000, None, True, "")


def test_addresses_are_brought_into_the_form_that_browsers_send(config_with):
    config = config_with(
        MEMORY_PUBLIC_URL="https://Notes.Example.org:443/",
        MEMORY_CORS_ORIGINS="http://localhost:3000/, https://bücher.example *",
        MEMORY_ALLOWED_HOSTS="NAS.local:8000,[fd00::1] .example.org",
    )
    assert config.public_url == "https://notes.example.org"
    assert config.cors_origins == ["http://localhost:3000", "https://xn--bcher-kva.example", "*"]
    assert config.allowed_hosts == ["nas.local", "[fd00::1]", ".example.org"]


def test_the_data_folder_may_start_with_a_tilde(config_with):
    assert config_with(MEMORY_DATA_DIR="~/notes").data_dir == Path.home() / "notes"


def test_the_settings_never_show_a_key(config_with):
    assert "hunter2" not in repr(config_with(MEMORY_API_KEY="hunter2"))


def test_an_env_file_in_the_working_directory_is_ignored(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("MEMORY_RATE_LIMIT=1\n")
    monkeypatch.chdir(tmp_path)
    assert read_config().rate_limit == 6000
    assert "MEMORY_RATE_LIMIT" not in os.environ
