"""Wipes destroyed text from the database's files, after a purge, a redaction or an expiry.

Deleting a row leaves its bytes in the full-text index, in free pages and in the write-ahead log. SQLite's
`secure_delete` would slow every write and still miss some: when rows move between pages, copies stay in the
unused middle of a page. Only rewriting the file removes those, and what a release without it has left.
"""

from typing import Protocol, cast

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection, transaction
from filelock import FileLock

from base.files import PRIVATE, remove_abandoned_drafts
from base.limits import MIB
from search.engines import engine

# Other writers wait while the file is rewritten, and it is also copied to memory.
LARGEST_UNASKED_BYTES = 400 * MIB

_REMEDY = "Run `memory scrub` on the server"


class Scrubbable(Protocol):
    """What each engine's `DatabaseWrapper` provides for this."""

    def bytes_to_rewrite(self) -> int:
        """Say how much `scrub` would copy while it keeps other writers out."""

    def scrub(self, *, thoroughly: bool) -> list[str]:
        """Wipe what deleted rows have left, and list where it may remain all the same, each with its remedy.

        Only with `thoroughly` may it keep readers out.
        """


def finish_destroying() -> list[str]:
    """Scrub, and return all that the caller must be told about where the text remains."""
    return [*scrub_after_destroying(), backups_warning()]


def scrub_after_destroying() -> list[str]:
    """Scrub unless that would hold others up for long, and return warnings that say where the text remains.

    What was destroyed is committed by now, so a failure is a warning too.
    """
    unfinished = "The text is gone from Memory, but its bytes may still be in the database's files"
    try:
        if connection.in_atomic_block:
            remains = [f"{unfinished}, because a transaction is still open. {_REMEDY}."]
        elif _database().bytes_to_rewrite() > LARGEST_UNASKED_BYTES:
            remains = [f"{unfinished}, which are too large to rewrite now. {_REMEDY} at a quiet time."]
        else:
            remains = scrub(thoroughly=False)
    except (DatabaseError, InterfaceError, MemoryError, OSError) as error:
        cause = str(error).partition("\n")[0] or "out of memory"
        remains = [f"{unfinished}: {cause}. {_REMEDY} when that is mended."]
    return remains


def scrub(*, thoroughly: bool) -> list[str]:
    for folder in (settings.MEMORY.data_dir, settings.MEMORY.backups_dir):
        remove_abandoned_drafts(folder)  # A killed backup leaves a copy of the text.
    # Purges that come together wait here. In the writers' queue, an ordinary write would wait for them all.
    with FileLock(settings.MEMORY.data_dir / "scrub.lock", mode=PRIVATE):
        with transaction.atomic():
            engine().compact()
        return _database().scrub(thoroughly=thoroughly)


def backups_warning() -> str:
    folder = settings.MEMORY.backups_dir
    names = ", ".join(f"{folder.name}/{file.name}" for file in sorted(folder.glob("*.backup")))
    automatic = f" Memory made these in its data folder: {names}." if names else ""
    return f"Backups and exports that were made while the text was stored still hold it.{automatic}"


def _database() -> Scrubbable:
    return cast(Scrubbable, connection)
