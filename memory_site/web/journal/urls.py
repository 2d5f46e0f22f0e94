from django.urls import path

from memory_site.web import transfer
from memory_site.web.journal import activity, memories, work_log

READING = [
    path("log", work_log.timeline, name="log"),
    path("log/activity", activity.activity, name="log_activity"),
    path("log/days/<day>", work_log.day, name="log_day"),
    path("log/download", transfer.download, {"format": "log-csv"}, name="log_download"),
    path("log/panel", work_log.panel, name="log_panel"),
    path("log/sessions", work_log.sessions, {"kind": "log"}, name="log_sessions"),
    path("conversations", work_log.sessions, {"kind": "turn"}, name="conversations"),
    path("session", work_log.session, name="session"),
    path("entries/<key>", work_log.entry, name="entry"),
    path("memories", memories.memories, name="memories"),
    path("context", memories.briefing, name="briefing"),
]

PRIVATE = [
    path("memories/delete", memories.delete_memory, name="delete_memory"),
    path("memories/restore", memories.restore_memory, name="restore_memory"),
]
