"""Entries in the admin, in three lists: the work log, lasting memories and the turns of sessions."""

from collections.abc import Mapping
from typing import Any, ClassVar, cast, get_args

from django import forms
from django.contrib import admin
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from base.errors import Conflict, InvalidArgument
from base.text import one_line
from documents.markdown.line_endings import as_stored
from journal.models import LIVE, PATH_PREFIX, Entry, EntryKind
from journal.text import body_of, title_of
from ledger.models import StoreId
from memory_site.web.admin.deeds import trash_deeds
from memory_site.web.admin.filters import ByTime, by_space, by_state, by_value
from memory_site.web.admin.forms import LinesField, MomentField, RecordForm, text_area
from memory_site.web.admin.history import ledger_items
from memory_site.web.admin.kinds import ADMIN_ONLY, IN_THE_TRASH, Link
from memory_site.web.admin.records import RecordAdmin
from memory_site.web.frame.visits import Visit
from operations.core.operation import Operation
from operations.core.together import Calls
from operations.documents import writing
from operations.journal.correcting import CORRECTABLE, correct_entry
from operations.journal.log import log
from operations.journal.memories import remember
from operations.sessions.conversations import Role, add_turn

_PROJECT_HELP = "Leave it blank for what is general."
_TEXTS = ("content", "problem", "cause", "solution", "action", "diff")


class Titled:
    def __str__(self) -> str:
        return f"“{title_of(cast(Entry, self))}”"


class LogEntry(Titled, Entry):
    class Meta:
        proxy, apps, app_label = True, ADMIN_ONLY, "journal"
        verbose_name, verbose_name_plural = "work log entry", "work log entries"


class Memory(Titled, Entry):
    class Meta:
        proxy, apps, app_label = True, ADMIN_ONLY, "journal"
        verbose_name_plural = "memories"


class Turn(Entry):
    class Meta:
        proxy, apps, app_label = True, ADMIN_ONLY, "journal"

    def __str__(self) -> str:
        return f"“{one_line(self.content, 80)}”"  # The name of a first turn is its session's title.


def current_rows(rows: QuerySet[Any]) -> QuerySet[Any]:
    """Keep one row of each entry: the live one, or else the one that was deleted last."""
    same = Entry.objects.filter(space=OuterRef("space"), key=OuterRef("key"))
    later = same.filter(~LIVE, removed_at__gt=OuterRef("removed_at"))
    return rows.filter(LIVE | (~Exists(same.filter(LIVE)) & ~Exists(later)))


def run_on_path(calls: Calls, operation: Operation[Any, Any], path: str, **arguments: Any) -> None:
    """Run an operation on an entry or a session, and not on an imported document that has its name."""
    if calls.run(operation, path=path, **arguments).path != path:
        raise Conflict(f"A document is named {path} too. Move that first.")


class EntryAdmin(RecordAdmin):
    kind: ClassVar[EntryKind]
    deeds = trash_deeds(
        is_trashed=lambda entry: entry.removed_at is not None,
        delete=lambda calls, entry: run_on_path(calls, writing.delete, PATH_PREFIX + entry.key),
        restore=lambda calls, entry: run_on_path(calls, writing.restore, PATH_PREFIX + entry.key),
        destroy=lambda calls, one: run_on_path(calls, writing.delete, PATH_PREFIX + one.key, permanent=True),
        destroyed=lambda entry: f"{entry} is destroyed, with all of its earlier wordings.",
    )
    form_note = "A correction replaces the entry under the same id. Undo brings the earlier wording back."

    list_filter: ClassVar[Any] = (
        by_space(),
        by_state(live=LIVE, in_the_trash=~LIVE),
        by_value("project", "project"),
        by_value("agent", "agent"),
        ("at", ByTime),
    )
    ordering = ("-at", "-pk")

    def rows_for_choices(self, request: HttpRequest) -> QuerySet[Any]:
        return self.model.objects.filter(kind=self.kind, space__is_demo=False)  # type: ignore[no-any-return]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        # An expired memory is as good as destroyed, and no operation finds it.
        rows = current_rows(self.rows_for_choices(request)).exclude(expires_at__lte=timezone.now())
        return rows.select_related("space").defer("diff")

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        """Follow any row of an entry to its current one, so that an open form still finds it."""
        row = self.row_of(Entry.objects.only("space", "key"), object_id)
        return row and self.get_queryset(request).filter(space=row.space_id, key=row.key).first()

    @admin.display(description="Entry")
    def title(self, entry: Entry) -> str:
        return title_of(entry)

    @admin.display(ordering="removed_at")
    def state(self, entry: Entry) -> str:
        return "In the trash" if entry.removed_at else "Live"

    def facts(self, visit: Visit, entry: Entry) -> Mapping[str, object]:
        return {
            "Id": entry.key,
            "Session": entry.session,
            "Project": entry.project,
            "Role": entry.role,
            "User id": entry.user_id,
            "Agent": entry.agent,
            "Happened": entry.at,
            "Recorded by": entry.actor.name,
            "Expires": entry.expires_at,
            "Deleted": entry.removed_at,
            "Text": body_of(entry) if entry.removed_at else "",
        }

    def links(self, visit: Visit, entry: Entry) -> list[Link]:
        if entry.kind == EntryKind.TURN:
            return [Link("Open its session", visit.session_url(entry.session, turn=entry.position))]
        return [Link("Open its page", visit.url("entry", entry.key))]

    def why_read_only(self, entry: Entry) -> str:
        return IN_THE_TRASH if entry.removed_at else ""

    def values_of(self, entry: Entry) -> dict[str, Any]:
        return {name: getattr(entry, name) for name in CORRECTABLE[self.kind]}

    def add(self, calls: Calls, values: dict[str, Any]) -> Any:
        texts = {name: as_stored(values[name], like="") for name in _TEXTS if name in values}
        return self._live(calls, self.add_entry(calls, values | texts))

    def add_entry(self, calls: Calls, values: dict[str, Any]) -> str:
        """Add an entry, and return its id."""
        raise NotImplementedError

    def change(self, calls: Calls, entry: Entry, changes: dict[str, Any]) -> Any:
        if "at" in changes and not changes["at"]:
            raise InvalidArgument("Give the time at which it happened.")
        texts = {
            name: as_stored(changes[name], like=getattr(entry, name)) for name in _TEXTS if name in changes
        }
        unrecorded = [name for name, value in changes.items() if value is None]
        calls.run(correct_entry, id=entry.key, unrecorded=unrecorded, **changes | texts)
        return self._live(calls, entry.key)

    def history(self, entry: Entry) -> QuerySet[Any]:
        return ledger_items().filter(space=entry.space_id, store=StoreId.ENTRIES, subject=entry.key)

    def _live(self, calls: Calls, key: str) -> Any:
        return calls.access.query(self.model).get(LIVE, key=key)


class LogForm(RecordForm):
    name = forms.CharField(help_text="The task, in a few words.")
    problem = text_area(rows=3)
    cause = text_area(rows=2)
    solution = text_area(rows=3)
    action = text_area(rows=2)
    tags = LinesField()
    files = LinesField()  # type: ignore[assignment]
    tech_stack = LinesField()
    cause_ids = LinesField(label="Ids of its causes")
    project = forms.CharField(required=False, help_text=_PROJECT_HELP)
    at = MomentField(label="Time", help_text="Like 2026-03-01 09:00. For a new entry, a blank is now.")
    model = forms.CharField(required=False)
    input_tokens = forms.IntegerField(required=False, min_value=0)
    output_tokens = forms.IntegerField(required=False, min_value=0)
    cost = forms.FloatField(required=False, min_value=0)
    diff = text_area(rows=3)


class LogAdmin(EntryAdmin):
    record_model, record_form, kind = LogEntry, LogForm, EntryKind.LOG

    list_display = ("title", "project", "agent", "space", "state", "at")
    search_fields = ("name", "problem", "cause", "solution", "action", "tags", "files", "=key", "=session")
    search_help_text = "Searches names, texts, tags and files, or finds an entry's or a session's id."

    def add_entry(self, calls: Calls, values: dict[str, Any]) -> str:
        return calls.run(log, created_at=values.pop("at"), **values).id


class MemoryForm(RecordForm):
    only_for_adding = ("user_id", "expires_at")

    content = text_area(rows=8, required=True)
    project = forms.CharField(required=False, help_text=_PROJECT_HELP)
    capability = forms.CharField(required=False, help_text="A label, such as the skill that this is for.")
    user_id = forms.CharField(required=False, help_text="Only calls that name this user get the memory.")
    expires_at = MomentField(
        label="Expires", ahead=True, help_text="Like 2027-03-01 or 7d. It is destroyed then."
    )

    def clean_expires_at(self) -> Any:
        if (moment := self.cleaned_data["expires_at"]) and moment <= timezone.now():
            raise forms.ValidationError("That is in the past.")
        return moment


class MemoryAdmin(EntryAdmin):
    record_model, record_form, kind = Memory, MemoryForm, EntryKind.MEMORY

    list_display = ("title", "project", "user_id", "agent", "space", "state", "at")
    search_fields = ("content", "capability", "=user_id", "=key", "=session")
    search_help_text = "Searches the text, or finds the id of a memory, a user or a session."

    def add_entry(self, calls: Calls, values: dict[str, Any]) -> str:
        return calls.run(remember, **values).id


class TurnForm(RecordForm):
    only_for_adding = ("session", "role", "project")

    session = forms.CharField(help_text="A conversation's id. A new one starts a session.")
    role = forms.ChoiceField(choices=[(role, role) for role in get_args(Role)])
    project = forms.CharField(required=False, help_text=_PROJECT_HELP)
    content = text_area(rows=12, required=True)


class TurnAdmin(EntryAdmin):
    record_model, record_form, kind = Turn, TurnForm, EntryKind.TURN

    list_display = ("text", "role", "session", "project", "space", "state", "at")
    list_filter = (*EntryAdmin.list_filter, by_value("role", "role"))
    search_fields = ("content", "=key", "=session")
    search_help_text = "Searches the text, or finds a turn's or a session's id."

    @admin.display(description="Turn")
    def text(self, turn: Entry) -> str:
        return one_line(turn.content, 80)

    def add_entry(self, calls: Calls, values: dict[str, Any]) -> str:
        return calls.run(add_turn, id=values.pop("session"), history=False, **values).id
