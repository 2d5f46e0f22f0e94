import pytest

from tests.support.installation import Installation

SECRET = "Zq7xKestrel9Wv"


def test_a_command_on_the_data_folder_previews_and_redacts(installation):
    installation.run("write", "/keys", stdin=f"The key is {SECRET}.")
    assert installation.run("redact", "--dry-run", stdin=SECRET) == "Would redact 1 occurrence in:\n  /keys\n"
    done = installation.attempt("redact", stdin=f"{SECRET}\r\n")
    assert done.stdout == "Redacted 1 occurrence in:\n  /keys\n"
    assert "Backups and exports" in done.stderr
    assert installation.run("read", "/keys") == "The key is [redacted]."
    assert "not UTF-8" in installation.attempt("redact", stdin=SECRET.encode("utf-16")).stderr


def test_on_a_server_the_token_must_allow_a_purge_and_nothing_is_logged(installation, start_server):
    server = start_server()
    remote = {"MEMORY_SERVER_URL": server.url, "stdin": SECRET}
    installation.run("write", "/keys", stdin=SECRET)
    assert "--allow-purge" in installation.attempt("redact", MEMORY_TOKEN=server.token("a"), **remote).stderr
    assert "/keys" in installation.run("redact", MEMORY_TOKEN=server.token("b", "--allow-purge"), **remote)
    assert SECRET not in server.log_text


@pytest.mark.engine("postgresql", "libsql-remote")
def test_a_database_server_is_scrubbed_as_far_as_it_can_be_and_the_rest_is_said(installation):
    installation.run("write", "/keys", stdin=SECRET)
    assert "warning: Destroyed text may still be in" in installation.attempt("redact", stdin=SECRET).stderr
    scrubbed = installation.attempt("scrub")
    assert scrubbed.returncode == 1
    assert "warning: Destroyed text may still be in" in scrubbed.stderr


@pytest.mark.engine("libsql")
def test_an_embedded_replica_stops_answering_with_the_text_and_its_files_are_warned_of(tmp_path):
    installation = Installation(tmp_path, engine="libsql-remote", MEMORY_SYNC_INTERVAL="60000")
    installation.run("write", "/keys", stdin=SECRET)
    assert installation.run("read", "/keys") == SECRET
    assert "its replicas in the data folder" in installation.attempt("redact", stdin=SECRET).stderr
    assert installation.run("read", "/keys") == "[redacted]"
