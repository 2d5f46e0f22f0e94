"""The filters that narrow a search: project, folder, tags, type, kind, metadata, time and user."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import Q

from base.paths import ROOT
from base.spellings import in_any_case
from search import facets
from search.models import Item, Shelf
from spaces.access import Access
from spaces.keys import inside


@dataclass(frozen=True, kw_only=True)
class Filters:
    folder: str = ROOT
    project: str = ""  # If set, the search finds this project and what is general.
    tags: Sequence[str] = ()
    type: str | None = None
    kinds: Sequence[str] = ()  # If it is empty, every kind but turns is searched.
    metadata: Mapping[str, Any] = field(default_factory=dict)
    since: datetime | None = None
    until: datetime | None = None
    user_id: str = ""  # The search also finds what belongs to this user.
    every_user: bool = False
    without_session: str = ""  # The path of a session to leave out.
    current_only: bool = False  # What is superseded only brings up its successor, and is no result itself.

    def narrow(self, access: Access) -> bool:
        """Say whether `condition`, or a folder token's limit, leaves some items out."""
        return any((self.tags, self.type, self.metadata)) or self.folder != ROOT or access.folder != ROOT

    def condition(self, access: Access) -> Q:
        """Build the condition for the folder, type, tags and metadata. `SearchScope` tests the rest."""
        condition = inside(self.folder) & in_any_case(access.query(Item), "type", self.type)
        if self.tags or self.metadata:
            documents, entries = (
                Q(shelf=shelf)
                & facets.having(access, shelf, tags=self.tags, metadata=self.metadata, ref="ref")
                for shelf in (Shelf.DOCUMENTS, Shelf.ENTRIES)
            )
            condition &= documents | entries
        return condition
