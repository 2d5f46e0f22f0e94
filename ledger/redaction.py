"""Keeps the ledger pointing to things whose paths or ids a redaction changes."""

from django.db.models import QuerySet

from base.redaction import Redactor
from ledger.models import ChangeItem, StoreId
from spaces.access import Access
from spaces.redaction import redact_columns


def items_about(access: Access, store: StoreId, subject: str) -> QuerySet[ChangeItem]:
    return access.query(ChangeItem).filter(store=store, subject=subject)


def redact_ledger(access: Access, redactor: Redactor) -> None:
    """Redact the paths that the stores have left: earlier ones, and those of purged things."""
    redact_columns(access, access.query(ChangeItem), ["path"], redactor.in_paths)
