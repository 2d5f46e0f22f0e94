"""Replaces one outdated statement in its note, where superseding would hide its neighbours too."""

import re

from documents import writing
from documents.markdown.structure import Structure
from documents.sections import sections_of
from search.indexing.passages import texts_by_section
from search.querying.hits import Hit
from spaces.access import Access

Span = tuple[int, int]


def span_of(structure: Structure, hit: Hit) -> Span | None:
    """Find where a statement lies in its note. None unless its passage has those words exactly once."""
    passages = [text for texts in texts_by_section(list(sections_of(structure))) for text in texts]
    start = end = 0
    for text in passages[: hit.position + 1]:
        start = structure.content.find(text, end)
        end = start + len(text)
    words = re.compile(r"\s+".join(map(re.escape, hit.snippet.split())))
    spans = [found.span() for found in words.finditer(structure.content, start, end)]
    return spans[0] if len(spans) == 1 else None


def replace_statement(access: Access, *, kept: Hit, outdated: Hit, span: Span) -> None:
    text = kept.snippet if kept.path == outdated.path else _with_source(kept)
    writing.edit_document(access, path=outdated.path, edit=lambda old: old[: span[0]] + text + old[span[1] :])


def is_copy(later: Hit, earlier: Hit) -> bool:
    """Say whether `replace_statement` wrote the later. That changes neither its source nor its own note."""
    return " (from [[" in later.snippet and (later.path == earlier.path or earlier.snippet in later.snippet)


def _with_source(hit: Hit) -> str:
    return f"{hit.snippet} (from [[{hit.path}]])"
