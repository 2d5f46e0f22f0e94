"""Makes a backup of the whole database."""

from pathlib import Path

from django.conf import settings
from django.utils import timezone

from attachments.models import Attachment
from base.errors import Conflict
from base.release import VERSION
from documents.models import Document
from journal.models import Entry
from memory_site.storage.backups.files import BackupHeader, count_rows, is_backup, write_backup
from memory_site.storage.backups.tables import read_table
from memory_site.storage.data_folder import open_data_folder
from memory_site.storage.databases.schema import applied_migrations, models_at
from memory_site.storage.databases.upkeep import database

# Whoever holds a backup must not be able to take over a login with it; and counts of requests are stale.
LEFT_OUT = {"sessions.session", "spaces.quota"}

_CONTENT = (Document, Attachment, Entry)
_SUMMARISED = {
    "spaces_space": "spaces",
    "documents_document": "documents",
    "documents_version": "versions",
    "attachments_attachment": "attachments",
    "journal_entry": "entries",
    "spaces_token": "tokens",
    "auth_user": "users",
}


def save_backup(file: Path) -> dict[str, int]:
    """Save the database as it is, even one that awaits an upgrade. Returns each table's count of rows."""
    if file.exists():
        _check_replaceable(file)
    return _save(file)


def save_automatic_backup(name: str) -> Path:
    file = open_data_folder(settings.MEMORY.backups_dir) / f"{name}.backup"
    _save(file)
    return file


def summary(counts: dict[str, int]) -> str:
    return ", ".join(f"{word} {counts.get(table, 0):,}" for table, word in _SUMMARISED.items())


def _check_replaceable(file: Path) -> None:
    if not is_backup(file):
        raise Conflict(f"{file} exists and is not an earlier backup. Name a new file.")
    # A nightly job goes on running after the database is lost, or without the settings that name it.
    if any(model._base_manager.exists() for model in _CONTENT):
        return
    if {model._meta.db_table for model in _CONTENT} & count_rows(file).keys():
        raise Conflict(
            f"The database ({database().describe()}) has no documents or entries, but the backup {file} has, "
            "so it was kept. Check that this is the right database, or name a new file."
        )


def _save(file: Path) -> dict[str, int]:
    with database().snapshot():
        migrations = applied_migrations()
        header = BackupHeader(VERSION, f"{timezone.now():%Y-%m-%dT%H:%M:%SZ}", frozenset(migrations))
        models = [model for model in models_at(migrations) if model._meta.label_lower not in LEFT_OUT]
        return write_backup(file, header, map(read_table, models))
