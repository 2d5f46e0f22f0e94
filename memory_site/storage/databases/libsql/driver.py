"""The only module that touches the makers' driver. Run as a script, it serves one connection over pipes.

It imports nothing of Memory's, so that such a process is small and starts at once.
"""

import faulthandler
import os
import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

Value = None | int | float | str | bytes
Result = tuple[list[str], list[tuple[Value, ...]], int]  # Columns, rows, and how many rows were changed.


class Driver:
    """One connection of the driver. Every failure is a `ValueError`, told apart only by its message."""

    def connect(self, database: str, options: dict[str, Any]) -> None:
        import libsql

        self._connection = libsql.connect(database, isolation_level=None, **options)

    def query(self, sql: str, parameters: Sequence[Value]) -> Result:
        cursor = self._connection.cursor()
        try:
            # All rows at once: an unfinished statement keeps its lock, and a finished one can start again.
            rows = cursor.execute(sql, tuple(parameters)).fetchall() or []
            return [column[0] for column in cursor.description or []], rows, cursor.rowcount
        finally:
            cursor.close()

    def script(self, sql: str) -> None:
        """Run statements without parameters or results, in one round trip where a query takes two."""
        self._connection.cursor().executescript(sql)

    def in_transaction(self) -> bool:
        return bool(self._connection.in_transaction)

    def sync(self) -> None:
        self._connection.sync()

    def close(self) -> None:
        self._connection.close()


def _serve() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # The driver logs there.
    driver = Driver()
    reply: tuple[Any, str | None]
    with suppress(EOFError):
        while True:
            method, arguments, seconds = pickle.load(sys.stdin.buffer)
            # The one timer that runs while the driver holds the interpreter's lock.
            faulthandler.dump_traceback_later(seconds, exit=True)
            try:
                reply = getattr(driver, method)(*arguments), None
            except ValueError as error:
                reply = None, str(error)
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(reply, replies)
            replies.flush()


if __name__ == "__main__":
    _serve()
