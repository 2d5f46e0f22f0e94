"""The address of every page. All but the logins and the admin are served below /s/<space>/."""

from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.generic import RedirectView

from base.addresses import SPACE_PATTERN
from memory_site.web import admin, home, login, projects, review, search, transfer
from memory_site.web.attachments import views as attachments
from memory_site.web.documents import editor, history, lists, reading
from memory_site.web.frame.visits import DEMO_NAMESPACE, LAST_SPACE
from memory_site.web.graph import views as graph
from memory_site.web.journal import activity, briefing, entries, memories, work_log
from memory_site.web.ledger import feed, trash, undo
from memory_site.web.sessions import listing, recall, removing, transcript
from memory_site.web.settings import health, people, redaction, spaces, tokens

# Pages that only read. Each is served under /demo too, over the sample space.
READING = [
    path("", home.home, name="home"),
    path("documents", lists.documents, name="documents"),
    path("documents/", lists.documents),
    path("documents/<path:path>", reading.document, name="document"),
    path("folders/<path:path>", lists.documents, name="folder"),
    path("history/<path:path>", history.history, name="history"),
    path("raw/<path:path>", reading.raw, name="raw"),
    path("files/<path:path>", attachments.file, name="file"),
    path("attachments", attachments.attachments, name="attachments"),
    path("attachments/<path:path>", attachments.attachment, name="attachment"),
    path("related/<path:path>", reading.related, name="related"),
    path("palette", search.palette, name="palette"),
    path("search", search.search, name="search"),
    path("tags", lists.tags, name="tags"),
    path("review", review.review, name="review"),
    path("trash", trash.trash, name="trash"),
    path("changes/<int:id>", feed.change, name="change"),
    path("tree", lists.tree, name="tree"),
    path("graph", graph.overview, name="graph"),
    path("graph/node", graph.node, name="graph_node"),
    path("graph/panel", graph.document_panel, name="graph_panel"),
    path("task/panel", projects.task_panel, name="task_panel"),
    path("projects", projects.projects, name="projects"),
    path("projects/<name>", projects.project, name="project"),
    path("log", work_log.timeline, name="log"),
    path("log/activity", activity.activity, name="log_activity"),
    path("log/days/<day>", work_log.day, name="log_day"),
    path("log/download", work_log.download, name="log_download"),
    path("log/panel", work_log.panel, name="log_panel"),
    path("log/sessions", work_log.sessions, name="log_sessions"),
    path("sessions", listing.sessions, name="sessions"),
    path("conversations", listing.sessions, name="conversations"),
    path("session", transcript.session, name="session"),
    path("recall", recall.recall, name="recall"),
    path("entries/<key>", entries.entry, name="entry"),
    path("memories", memories.memories, name="memories"),
    path("context", briefing.briefing, name="briefing"),
]

PRIVATE = [
    path("new", editor.new, name="new"),
    path("edit/<path:path>", editor.edit, name="edit"),
    path("preview", editor.preview, name="preview"),
    path("complete/link", editor.complete_link, name="complete_link"),
    path("complete/tag", editor.complete_tag, name="complete_tag"),
    path("move/<path:path>", reading.move, name="move"),
    path("duplicate/<path:path>", reading.duplicate, name="duplicate"),
    path("delete/<path:path>", reading.delete, name="delete"),
    path("restore/<path:path>", reading.restore, name="restore"),
    path("attach", attachments.upload, name="attach"),
    path("delete-attachment/<path:path>", attachments.delete, name="delete_attachment"),
    path("restore-attachment/<path:path>", attachments.restore, name="restore_attachment"),
    path("rename-folder/<path:path>", lists.rename_folder, name="rename_folder"),
    path("bulk", lists.bulk, name="bulk"),
    path("trash/change", trash.change_trash, name="change_trash"),
    path("projects/<name>/merge", projects.merge, name="merge_project"),
    path("sessions/delete", removing.delete, name="delete_sessions"),
    path("sessions/forget", removing.forget, name="forget_sessions"),
    path("review/settle", review.settle, name="settle"),
    path("undo", undo.undo, name="undo"),
    path("settings", tokens.tokens, name="settings"),
    path("settings/revoke", tokens.revoke, name="revoke_token"),
    path("settings/apps", tokens.apps, name="apps"),
    path("settings/apps/disconnect", tokens.disconnect, name="disconnect_app"),
    path("settings/members", people.members, name="members"),
    path("settings/members/remove", people.remove_member, name="remove_member"),
    path("settings/members/role", people.change_role, name="change_role"),
    path("settings/members/account", people.member_account, name="member_account"),
    path("settings/members/delete", people.delete_account, name="delete_account"),
    path("settings/spaces", spaces.spaces, name="spaces"),
    path("settings/spaces/rename", spaces.rename, name="rename_space"),
    path("settings/spaces/delete", spaces.delete, name="delete_space"),
    path("settings/password", people.account, name="account"),
    path("settings/import", transfer.upload, name="import"),
    path("settings/export", transfer.download, name="export"),
    path("settings/redact", redaction.redaction, name="redaction"),
    path("settings/health", health.health, name="health"),
    path("graph/relation", graph.change_relation, name="change_relation"),
    path("graph/complete", graph.complete_relation, name="complete_relation"),
    path("delete-entry", entries.delete, name="delete_entry"),
    path("memories/delete", memories.delete_memory, name="delete_memory"),
    path("memories/restore", memories.restore_memory, name="restore_memory"),
]

urlpatterns: list[URLPattern | URLResolver] = [
    re_path(f"^{SPACE_PATTERN}", include((READING + PRIVATE, "space"))),
    # An address without a space redirects to the one that was opened last.
    path("", include(READING + PRIVATE), {"space": LAST_SPACE}),
    path("login", login.login, name="login"),
    path("logout", login.logout, name="logout"),
    path("setup/<secret>", login.setup, name="setup"),
    path("switch-space", login.switch_space),
    path("admin", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    re_path(rf"^{DEMO_NAMESPACE}(?:/|\Z)", include((READING, DEMO_NAMESPACE))),
]
