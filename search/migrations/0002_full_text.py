"""The tables of the full-text index, which Django's models cannot describe."""

from django.db import NotSupportedError, ProgrammingError, migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from base.errors import Unavailable

SQLITE = [
    """CREATE VIRTUAL TABLE search_text USING fts5(terms, columnsize=0, tokenize="ascii tokenchars '+#~'")""",
    "CREATE TABLE search_seen (checksum INTEGER PRIMARY KEY)",
]
POSTGRESQL = [
    "CREATE TABLE search_text (passage_id bigint PRIMARY KEY, space_id bigint NOT NULL, terms tsvector)",
    # Every lookup reads the whole list of pending entries, so that list is kept as short as it can be.
    "CREATE INDEX text_by_term ON search_text USING gin (terms) WITH (gin_pending_list_limit = 64)",
    "CREATE INDEX text_by_space ON search_text (space_id)",
    # PostgreSQL derives this column from the bytes that every engine stores, so it cannot fall behind.
    "CREATE FUNCTION search_unpack(data bytea) RETURNS halfvec LANGUAGE sql IMMUTABLE STRICT RETURN "
    "ARRAY(SELECT (get_byte(data, i) # 128) - 128 FROM generate_series(0, length(data) - 1) i)::halfvec",
    "ALTER TABLE search_vector ADD embedding halfvec GENERATED ALWAYS AS (search_unpack(data)) STORED",
    "ALTER TABLE search_vector ALTER embedding SET STORAGE MAIN",  # In the row, even for a large model.
]
DROP_SQLITE = ["DROP TABLE search_text", "DROP TABLE search_seen"]
DROP_POSTGRESQL = ["DROP FUNCTION search_unpack CASCADE", "DROP TABLE search_text"]


def create_tables(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    if is_postgresql := editor.connection.vendor == "postgresql":
        require_pgvector(editor)
    for statement in POSTGRESQL if is_postgresql else SQLITE:
        editor.execute(statement)


def drop_tables(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in DROP_POSTGRESQL if editor.connection.vendor == "postgresql" else DROP_SQLITE:
        editor.execute(statement)


def require_pgvector(editor: BaseDatabaseSchemaEditor) -> None:
    try:
        with editor.connection.cursor() as cursor:
            # Only a superuser may create it, and even `IF NOT EXISTS` can be refused to others.
            cursor.execute("SELECT 1 FROM pg_extension WHERE extname = 'vector'")
            if not cursor.fetchall():
                cursor.execute("CREATE EXTENSION vector")
            cursor.execute("SELECT NULL::halfvec")
    except (NotSupportedError, ProgrammingError) as error:
        cause = str(error).partition("\n")[0]
        raise Unavailable(
            f"Memory needs pgvector 0.7 or later on the search path, but PostgreSQL says: {cause}. "
            "Install it there, and run `CREATE EXTENSION vector` in this database as a superuser."
        ) from error


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial")]

    operations = [migrations.RunPython(create_tables, drop_tables)]
