"""Checks the database, its history, its index and its vectors."""

from collections.abc import Iterator, Sequence

from django.conf import settings
from django.db import connection

from documents.reindexing import documents_without_history, misindexed_documents
from journal.indexing import misindexed_entries
from memory_site.storage.databases.schema import applied_migrations, models_at
from memory_site.storage.databases.upkeep import database
from memory_site.storage.doctor.findings import Finding, failure, ok, warning
from search.embedding import files
from search.embedding.loading import loader
from search.embedding.queue import pending_count
from search.indexing.checking import unfindable_paths
from spaces.access import Access

RESTORE = "Stop Memory, keep a copy of the database, and restore the last backup into an empty one."

_EXAMPLES = 3


def check_database() -> Iterator[Finding]:
    problems = _missing_tables() or database().damage()
    if problems:
        yield failure(f"{database().describe()} is damaged: {_some(problems, '; ')}. {RESTORE}")
    else:
        yield ok(f"{database().describe()} is whole.")
    yield from map(warning, database().advice())


def check_history(access: Access) -> Iterator[Finding]:
    if paths := documents_without_history(access):
        yield failure(
            f"In the space {access.space}, versions are missing from {_some(paths)}. Their text is "
            "there, but not all of their past can be read or restored. Only a backup has it."
        )


def check_index(access: Access) -> Iterator[Finding]:
    wrong = [*misindexed_documents(access), *misindexed_entries(access), *unfindable_paths(access.space)]
    if wrong:
        yield failure(
            f"In the space {access.space}, the index is wrong about {_some(sorted(set(wrong)))}. "
            f"Nothing is lost: run `memory reindex --space {access.space}`."
        )
    else:
        yield ok(f"In the space {access.space}, it agrees with every document and entry.")


def check_embeddings(accesses: Sequence[Access]) -> Iterator[Finding]:
    config = settings.MEMORY
    if (source := loader()) is None:
        yield warning(
            "They are off, so search goes by words alone. To have them, unset MEMORY_EMBEDDING_MODEL."
        )
    elif embedder := source.at_hand():
        yield ok(f"{config.embedding_model} answers, with vectors of {embedder.size} numbers.")
        if waiting := sum(map(pending_count, accesses)):
            yield warning(
                f"{waiting:,} passages have no vector yet, and are found by their words alone. "
                "A running server makes them, and so does `memory reindex`."
            )
    elif source.failure:
        yield failure(f"Search goes by words alone: {source.failure}. Mend that, or set the model to off.")
    else:
        yield warning(
            f"{config.embedding_model} is not in {files.folder_of(config.embedding_model)} yet, or damaged. "
            "`memory serve` downloads it."
        )


def _missing_tables() -> list[str]:
    expected = {model._meta.db_table for model in models_at(applied_migrations())}
    return [
        f"it has no table {name}" for name in sorted(expected - {*connection.introspection.table_names()})
    ]


def _some(items: Sequence[str], joiner: str = ", ") -> str:
    rest = f" and {len(items) - _EXAMPLES:,} more" if len(items) > _EXAMPLES else ""
    return joiner.join(" ".join(item.split())[:200] for item in items[:_EXAMPLES]) + rest
