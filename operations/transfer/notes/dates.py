"""Finds when an imported note was created and last updated: in its front matter, or else from its file."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.utils import timezone

from base.errors import InvalidArgument
from documents.markdown.front_matter import read_front_matter
from documents.models import Document
from documents.saving import Dates
from operations.transfer.work_log.values import day_comes_first, read_time

# What Obsidian and its plugins, Dendron, Jekyll and Hugo call them, in letters only and by priority.
_CREATED = ("created", "createdat", "datecreated", "creationdate", "createddate", "date")
_UPDATED = (
    *("updated", "updatedat", "dateupdated", "lastupdated"),
    *("modified", "datemodified", "modificationdate", "lastmodified", "lastmodifiedat", "lastmod"),
)


def dates_of(content: str, modified: datetime | None, document: Document | None) -> Dates:
    """Date a file's text. A document that exists never goes back in time, and no date lies in the future."""
    now = timezone.now()
    front = {re.sub(r"[\W_]", "", key).lower(): v for key, v in read_front_matter(content).values.items()}
    candidates = (_first_time(front, _UPDATED, now), modified)
    updated = next((at for at in candidates if at and (not document or at > document.updated_at)), now)
    created = _first_time(front, _CREATED, now) or updated
    return Dates(created, min(now, updated if document else max(created, updated)))


def _first_time(front: Mapping[str, Any], keys: tuple[str, ...], now: datetime) -> datetime | None:
    """Read the first of these keys that holds a past time. One like 01/02/2026 is ambiguous, and is none."""
    for text in (str(front[key]).strip("[]' ") for key in keys if key in front):  # It may be a wikilink.
        with suppress(ValueError, InvalidArgument):
            if (moment := read_time(text, day_first=day_comes_first([(0, text)]))) <= now:
                return moment
    return None
