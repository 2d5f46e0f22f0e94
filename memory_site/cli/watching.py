"""Watches a folder or file for `--watch`. Events only say when to look, so a missed one loses nothing."""

import sys
from collections.abc import Callable
from pathlib import Path

from base.errors import Forbidden, InvalidArgument, Refusal, Unauthorized

IDLE_MILLISECONDS = 400


class Vanished(InvalidArgument):
    """What was watched is gone, which ends the watch and is never a reason to delete anything."""


def keep_watching(path: Path, look: Callable[[bool], None]) -> None:
    """Call `look` a few times a second, and tell it whether files may have changed.

    A problem that may pass, like a server that is down or a half-written file, is reported once.
    """
    from watchfiles import watch

    is_folder = path.is_dir()
    print(f"Watching {path}. Ctrl-C stops.", file=sys.stderr)
    events = watch(
        path if is_folder else path.parent,  # An editor replaces the file itself.
        watch_filter=None,
        recursive=is_folder,
        debounce=IDLE_MILLISECONDS,
        rust_timeout=IDLE_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    behind, complaint = True, ""  # Something may have changed before the watch began.
    try:
        for changes in events:
            problem = _problem_of(look, bool(changes) or behind or not path.is_dir())
            if problem and problem != complaint:
                print(f"memory: warning: {problem} Still watching.", file=sys.stderr)
            behind, complaint = bool(problem), problem
    except (OSError, RuntimeError) as error:
        raise InvalidArgument(f"{path} cannot be watched: {error}.") from None


def _problem_of(look: Callable[[bool], None], has_changed: bool) -> str:
    try:
        look(has_changed)
    except (Vanished, Unauthorized, Forbidden):
        raise
    except Refusal as refusal:
        return refusal.message
    return ""
