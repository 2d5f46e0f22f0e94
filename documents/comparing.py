"""Makes the diffs of a document's revisions, as a caller may see them."""

import json

from base.diffs import unified_diff
from documents.history.reversals import Revision
from documents.history.versions import revisions_around
from documents.models import Document, Version
from documents.superseding.limits import visible_given
from spaces.access import Access


def diff_of(access: Access, document: Document, version: Version) -> str:
    """Make the unified diff of what a version changed."""
    before, after = revisions_around(document, version)
    before = before or Revision(path=after.path, content="")
    return diff_between(
        access, before, after, old=f"version {version.number - 1}", new=f"version {version.number}"
    )


def diff_between(access: Access, before: Revision, after: Revision, *, old: str, new: str) -> str:
    """Make a unified diff of the content, and then of the fields that calls gave, such as the tags."""
    return unified_diff(before.content, after.content, old_name=old, new_name=new) + unified_diff(
        _given_lines(access, before),
        _given_lines(access, after),
        old_name=f"{old} fields",
        new_name=f"{new} fields",
    )


def _given_lines(access: Access, revision: Revision) -> str:
    fields = sorted(visible_given(access, revision.given).items())
    return "".join(f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields)
