"""Builds Django's settings for PostgreSQL from MEMORY_DATABASE_URL."""

from typing import Any

from base.errors import InvalidArgument

# A host that has vanished is given up within seconds, not after the system's quarter of an hour.
_DEFAULT_OPTIONS = {
    "application_name": "memory",
    "connect_timeout": 4,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}


def postgresql_settings(url: str) -> dict[str, Any]:
    """Parse the address. Nothing is kept in a session, so a pooler may move each transaction elsewhere."""
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    try:
        options = conninfo_to_dict(url)
    except ProgrammingError:  # Its message may quote the password.
        options = {}
    if not options.get("dbname") or "@" in str(options.get("host")):
        raise InvalidArgument(
            "MEMORY_DATABASE_URL is malformed: give an address like postgresql://user:password@host/name, "
            "with signs in the password percent-encoded, and no parameter that libpq does not know."
        )
    return {
        "ENGINE": "memory_site.storage.databases.postgresql",
        "NAME": options.pop("dbname"),
        **{name.upper(): options.pop(name, "") for name in ("host", "port", "user", "password")},
        "OPTIONS": _DEFAULT_OPTIONS | options,
        "DISABLE_SERVER_SIDE_CURSORS": True,
        "KEY_COLLATION": "C",
        "SEARCH_ENGINE": "search.engines.postgresql",
    }
