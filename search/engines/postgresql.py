"""Search on PostgreSQL: `tsvector` under a GIN index for words, and pgvector for meaning.

Terms are made in `search.terms`, so each `tsvector` and `tsquery` is a literal, which skips the text parser.
"""

from collections.abc import Mapping, Sequence

from base.sql import run_sql
from search.engines import Lookup, Match

_LAST_POSITION = 16_383
_JOINERS = {Match.ANY: " | ", Match.ALL: " & ", Match.PHRASE: " <-> ", Match.PREFIX: ""}


def add(space_id: int, passages: Mapping[int, Sequence[str]]) -> None:
    run_sql(
        "INSERT INTO search_text (passage_id, space_id, terms) "
        "SELECT id, %s, terms::tsvector "
        "FROM unnest(%s::bigint[], string_to_array(%s, ',')) AS new (id, terms) "
        "ON CONFLICT (passage_id) DO UPDATE SET space_id = excluded.space_id, terms = excluded.terms",
        space_id,
        list(passages),
        ",".join(_tsvector(space_id, terms) or " " for terms in passages.values()),
    )


def remove(space_id: int, passage_ids: Sequence[int]) -> None:
    run_sql("DELETE FROM search_text WHERE passage_id = ANY(%s::bigint[])", list(passage_ids))


def clear(space_id: int) -> None:
    run_sql("DELETE FROM search_text WHERE space_id = %s", space_id)


def compact() -> None:
    """Leave it to VACUUM, which cleans a GIN index together with its table."""


def indexed(space_id: int) -> list[int]:
    return [pk for (pk,) in run_sql("SELECT passage_id FROM search_text WHERE space_id = %s", space_id)]


def find(space_id: int, lookups: Sequence[Lookup], *, after: int = 0, newest: int = 0) -> list[str]:
    # The sum keeps the planner from walking the primary key backwards in search of a rare term.
    cut = f" ORDER BY passage_id + 0 DESC LIMIT {newest:d}" if newest else ""
    rows = run_sql(
        "SELECT (SELECT string_agg(passage_id::text, ',') FROM (SELECT passage_id FROM search_text "
        f"WHERE terms @@ asked.query AND passage_id > %s{cut}) AS found) "
        "FROM unnest(%s::tsquery[]) WITH ORDINALITY AS asked (query, number) ORDER BY asked.number",
        after,
        [_tsquery(space_id, lookup) for lookup in lookups],
    )
    return [ids or "" for (ids,) in rows]


def cosines(space_id: int, model: str, vector: Sequence[float], ids: Sequence[int] | None) -> bytes:
    """Scan exactly. An approximate index would cut before the filters apply, and lose a small folder."""
    [(packed,)] = run_sql(
        "SELECT string_agg(int8send(passage_id) || float4send((1 - (embedding <=> %s::halfvec))::real), '') "
        "FROM search_vector WHERE space_id = %s AND model = %s AND claimed_until IS NULL"
        + ("" if ids is None else " AND passage_id = ANY(%s::bigint[])"),
        str(list(vector)),
        space_id,
        model,
        *([] if ids is None else [list(ids)]),
    )
    return bytes(packed or b"")


def _lexeme(space_id: int, term: str) -> str:
    """Prefix a term with its space's id, so that other spaces cost a search nothing."""
    return f"'{space_id}.{term}'"


def _tsvector(space_id: int, terms: Sequence[str]) -> str:
    return " ".join(
        f"{_lexeme(space_id, term)}:{min(position, _LAST_POSITION)}" for position, term in enumerate(terms, 1)
    )


def _tsquery(space_id: int, lookup: Lookup) -> str:
    query = _JOINERS[lookup.match].join(_lexeme(space_id, term) for term in lookup.terms)
    return f"{query}:*" if lookup.match is Match.PREFIX else query
