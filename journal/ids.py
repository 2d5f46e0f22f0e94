"""Makes and cleans entry ids, which must be safe in a path, a URL, a file name and a list with commas."""

import re
from uuid import NAMESPACE_URL, uuid4, uuid5

from journal.models import PATH_PREFIX

_USABLE = re.compile(r"\w[\w.:@+~-]{0,127}")


def new_id() -> str:
    return str(uuid4())


def derived_id(*parts: str) -> str:
    """Derive an id from some texts. It must never change, because a log's second import relies on it."""
    return str(uuid5(NAMESPACE_URL, "\n".join(parts)))


def usable_id(text: str) -> str:
    """Turn an id or an entry's path into the stored id. An unsafe one is replaced by a derived id."""
    text = text.strip().removeprefix(PATH_PREFIX)
    return text if _USABLE.fullmatch(text) else derived_id(text)


def path_of(key: str) -> str:
    return PATH_PREFIX + key


def id_in(path: str) -> str | None:
    """Return the id in a path like `entry:<id>`, or None. Cleaning a path has put a slash in front."""
    path = path.removeprefix("/")
    return usable_id(path) if path.startswith(PATH_PREFIX) else None
