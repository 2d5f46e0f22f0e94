"""Says which statements a supersession takes out of the briefing and recall."""

from base.text import one_line
from search.facts.statements import statements_in
from search.models import Passage, Shelf, Supersession
from search.supersessions import Key
from spaces.access import Access

_QUOTED_CHARACTERS = 100


def statements_at(access: Access, target: Key, positions: range | None = None) -> list[str]:
    """List the statements of a document, an entry or a session, or of its passages at these positions."""
    passages = access.query(Passage).order_by("item__ref", "position")
    if isinstance(target, str):
        passages = passages.filter(item__shelf=Shelf.ENTRIES, item__path=target)
    else:
        passages = passages.filter(item__shelf=Shelf.DOCUMENTS, item__ref=target)
    if positions is not None:
        passages = passages.filter(position__gte=positions.start, position__lt=positions.stop)
    # Joined, so that code and front matter are recognised where they span passages.
    return [one.text for one in statements_in("\n\n".join(passages.values_list("text", flat=True)), ())]


def hiding_warnings(access: Access, row: Supersession, name: str) -> list[str]:
    """Warn of a supersession that covers several statements, as some of them may still be true."""
    positions = range(row.start, row.stop) if row.heading else None
    hidden = statements_at(access, row.entry or row.target or 0, positions)
    if len(hidden) < 2:
        return []
    first, last = (one_line(text, _QUOTED_CHARACTERS) for text in (hidden[0], hidden[-1]))
    narrower = (
        "repeat those in this document"
        if row.entry
        else "edit just the outdated statement, or name a smaller section as path#Heading"
    )
    return [
        f"The briefing and recall now leave out all {len(hidden):,} statements of {name}, such as "
        f"“{first}” and “{last}”. If some are still true, undo this change or take it out of `supersedes` "
        f"(`[]` clears the list), and {narrower}."
    ]
