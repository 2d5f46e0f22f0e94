"""Django's admin, in which the owner sees and edits the records of all spaces.

Its lists are Django's own, and query the tables. Every change goes through operations. `records.py` has what
all kinds of record share, and each kind has a file.
"""

from memory_site.web.admin import (
    attachments,
    documents,
    entries,
    members,
    projects,
    relations,
    sessions,
    spaces,
    tokens,
    versions,
)
from memory_site.web.admin.sites import Site

site = Site()

for kind in (
    documents.DocumentAdmin,
    versions.VersionAdmin,
    relations.RelationAdmin,
    attachments.AttachmentAdmin,
    entries.LogAdmin,
    entries.MemoryAdmin,
    entries.TurnAdmin,
    sessions.SessionAdmin,
    projects.ProjectAdmin,
    spaces.SpaceAdmin,
    members.MemberAdmin,
    tokens.TokenAdmin,
):
    site.register(kind.record_model, kind)
