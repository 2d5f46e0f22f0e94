"""Redacts a text in identities. Their keys are digests and stay, so a repository keeps its project."""

from base.projects import project_folder
from base.redaction import Redaction
from ledger.models import ChangeItem, StoreId
from projects.models import Identity
from spaces.access import Access
from spaces.redaction import redact_columns, rows_holding

_COLUMNS = ("value", "project", "remote")


def redact_identities(access: Access, redaction: Redaction) -> None:
    """Redact the text as it is given and in lower case, which is how projects and remotes are stored."""
    identities, redactors = access.query(Identity), (redaction.redactor, redaction.folded)
    holding = {row["pk"]: row for each in redactors for row in rows_holding(identities, _COLUMNS, each)}
    for row in holding.values():
        found = sum(max(each.occurrences(row[column]) for each in redactors) for column in _COLUMNS)
        redaction.note(project_folder(redaction.folded.redact(row["project"])), found)
    if holding and not redaction.dry_run:
        for redactor in redactors:
            redact_columns(access, identities, _COLUMNS, redactor)
        items = access.query(ChangeItem).filter(store=StoreId.IDENTITIES)
        redact_columns(access, items, ["path"], redaction.folded)
