"""Sessions in the admin. They have no table, so the first row of each session's turns stands for it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import Count, Min, OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Cast, Coalesce, Concat
from django.http import HttpRequest
from django.utils.text import smart_split, unescape_string_literal

from base.errors import Conflict
from base.sessions import session_path
from base.text import counted
from documents.markdown.line_endings import as_stored
from journal.models import LIVE, Entry, EntryKind
from journal.text import title_of
from ledger.models import StoreId
from memory_site.web.admin.deeds import trash_deeds
from memory_site.web.admin.entries import TurnForm, current_rows, run_on_path
from memory_site.web.admin.filters import ByTime, by_space, by_state, by_value
from memory_site.web.admin.history import ledger_items
from memory_site.web.admin.kinds import ADMIN_ONLY, Link, list_link
from memory_site.web.admin.records import RecordAdmin
from memory_site.web.frame.visits import Visit
from operations.core.together import Calls
from operations.documents.writing import restore
from operations.sessions.conversations import add_turn, clear_session
from operations.sessions.forgetting import forget_sessions

_TURNS = Entry.objects.filter(kind=EntryKind.TURN)
_LIVE_TURNS = _TURNS.filter(LIVE, space=OuterRef("space"), session=OuterRef("session"))
_NAME_IN_SPACE = Concat(Cast("space", TextField()), Value(" "), "session", output_field=TextField())


class Session(Entry):
    class Meta:
        proxy, apps, app_label = True, ADMIN_ONLY, "journal"

    def __str__(self) -> str:
        return f"session {self.session}"


def _turns_of(session: Entry) -> QuerySet[Entry]:
    return _TURNS.filter(space=session.space_id, session=session.session)


def _forgotten(session: Entry) -> str:
    turns = counted(_turns_of(session).values("key").distinct().count(), "turn")
    return (
        f"The session {session.session} is destroyed, with {turns}. No import or capture takes it in again."
    )


class SessionAdmin(RecordAdmin):
    record_model = Session
    record_form = TurnForm
    deeds = trash_deeds(
        is_trashed=lambda session: not session.turns,
        delete=lambda calls, session: calls.run(clear_session, id=session.session),
        restore=lambda calls, session: run_on_path(calls, restore, session_path(session.session)),
        destroy=lambda calls, session: calls.run(forget_sessions, ids=[session_path(session.session)]),
        destroyed=_forgotten,
    )
    form_note = "A session starts with its first turn."

    list_display = ("title", "session", "shown_project", "agent", "space", "size", "started")
    list_filter = (
        by_space(),
        by_state(live=Q(turns__gt=0), in_the_trash=Q(turns=0)),
        by_value("project", "current_project"),
        by_value("agent", "agent"),
        ("at", ByTime),
    )
    search_fields = ("session",)
    search_help_text = "Searches ids, titles and the text of every turn."
    ordering = ("-pk",)

    def get_queryset(self, request: HttpRequest) -> Any:
        firsts = _TURNS.values("space", "session").annotate(first=Min("pk")).values("first")
        # The first row may have been replaced since, by a correction or by a merge of projects.
        opening = _LIVE_TURNS.order_by("at", "position", "pk")
        corrected = _TURNS.filter(space=OuterRef("space"), key=OuterRef("key")).order_by("-pk")
        current = {
            f"current_{name}": Coalesce(*(Subquery(rows.values(name)[:1]) for rows in (opening, corrected)))
            for name in ("project", "name", "content")
        }
        return (
            Session.objects.filter(pk__in=firsts, space__is_demo=False)
            .select_related("space")
            .annotate(
                turns=Coalesce(Subquery(_LIVE_TURNS.values("session").annotate(n=Count("*")).values("n")), 0),
                **current,
            )
        )

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        for word in smart_split(search_term):
            word = unescape_string_literal(word) if word[0] in "\"'" and word[1:].endswith(word[0]) else word
            saying = _TURNS.filter(Q(content__icontains=word) | Q(name__icontains=word))
            sessions = current_rows(saying).annotate(name_in_space=_NAME_IN_SPACE).values("name_in_space")
            queryset = queryset.alias(name_in_space=_NAME_IN_SPACE).filter(
                Q(session__icontains=word) | Q(name_in_space__in=sessions)
            )
        return queryset, False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display(description="Title")
    def title(self, session: Any) -> str:
        return title_of(Entry(name=session.current_name, content=session.current_content))

    @admin.display(description="Project", ordering="current_project")
    def shown_project(self, session: Any) -> str:
        return str(session.current_project)

    @admin.display(description="Turns", ordering="turns")
    def size(self, session: Any) -> str:
        return f"{session.turns:,}" if session.turns else "In the trash"

    @admin.display(ordering="at")
    def started(self, session: Entry) -> datetime:
        return session.at

    def facts(self, visit: Visit, session: Any) -> Mapping[str, object]:
        return {
            "Title": self.title(session),
            "Project": session.current_project,
            "Agent": session.agent,
            "Turns": self.size(session),
            "Started": session.at,
        }

    def links(self, visit: Visit, session: Entry) -> list[Link]:
        return [
            list_link(
                "Its turns", "journal_turn", space__id__exact=session.space_id, session=session.session
            ),
            Link("Open its page", visit.session_url(session.session)),
        ]

    def why_read_only(self, session: Entry) -> str:
        return "A session is the list of its turns. Edit those to change it."

    def add(self, calls: Calls, values: dict[str, Any]) -> Any:
        name = values.pop("session")
        turns = calls.access.query(Session).filter(kind=EntryKind.TURN, session=name)
        if turns.exists():
            raise Conflict(f"The session {name} exists already. Add a turn to it, or choose another id.")
        calls.run(
            add_turn, id=name, history=False, **values | {"content": as_stored(values["content"], like="")}
        )
        return turns.get()

    def history(self, session: Entry) -> QuerySet[Any]:
        keys = _turns_of(session).values("key")
        return ledger_items().filter(space=session.space_id, store=StoreId.ENTRIES, subject__in=keys)
