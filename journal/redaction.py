"""Redacts a text in every field of every entry, in the rows of deleted and replaced ones too."""

from functools import partial

from base.batches import batches
from base.redaction import MARKER, Redaction, Renames
from journal.entries import rows_of, task_key
from journal.ids import path_of
from journal.indexing import forget_entries, index_entries
from journal.models import Entry
from journal.text import speaks_of_failure
from journal.work_log.sessions import name_part
from ledger.models import ChangeItem, StoreId
from ledger.recording import PURGED
from ledger.redaction import items_about
from spaces.access import Access
from spaces.locking import writing
from spaces.redaction import ROWS_AT_A_TIME, rows_holding, text_columns

_IN_AN_ID = MARKER.strip("[]")  # An id holds no brackets.
# `task` is derived, and `project` is in lower case.
_WRITTEN = [column for column in text_columns(Entry) if column not in ("task", "project")]


def redact_entries(access: Access, redaction: Redaction) -> None:
    """Redact entries a few at a time. Ids, sessions and users that were distinct stay distinct."""
    entries, redactor = access.query(Entry), redaction.redactor
    ids = Renames(redactor, is_taken=partial(_is_known, access), marker=_IN_AN_ID)
    names = {
        "key": ids,
        "session": Renames(redactor, is_taken=lambda name: entries.filter(session=name).exists()),
        "user_id": Renames(redactor, is_taken=lambda name: entries.filter(user_id=name).exists()),
    }
    keys = [row["key"] for row in rows_holding(entries, _WRITTEN, redactor)]
    projects = filter(redaction.folded.occurrences, entries.values_list("project", flat=True).distinct())
    keys += entries.filter(project__in=[*projects]).order_by("pk").values_list("key", flat=True)
    for session, stem in _derived_sessions(access, redaction).items():
        names["session"].give(session, stem)
        keys += entries.filter(session=session).order_by("pk").values_list("key", flat=True)
    for batch in batches(dict.fromkeys(keys), ROWS_AT_A_TIME):
        with writing(access.space):
            rows = rows_of(access, batch)
            for entry in rows:
                _redact(entry, redaction, names)
            if not redaction.dry_run:
                _store(access, rows)
                _rename_in_ledger(access, batch, ids)
    purges = access.query(ChangeItem).filter(store=StoreId.ENTRIES, action=PURGED)
    for purge in rows_holding(purges, ["subject"], redactor):
        redaction.note(path_of(ids.of(purge["subject"])), redactor.occurrences(purge["subject"]))
        if not redaction.dry_run:
            _rename_in_ledger(access, [purge["subject"]], ids)


def _derived_sessions(access: Access, redaction: Redaction) -> dict[str, str]:
    """Redact the ids that were made of an agent and a project, and so spell the text in another way."""
    found: dict[str, str] = {}
    derived = access.query(Entry).filter(session_is_derived=True).order_by("session")
    for session, agent, project in derived.values_list("session", "agent", "project").distinct():
        new = found.get(session, session)
        for text, redactor in ((agent, redaction.redactor), (project, redaction.folded)):
            if redactor.occurrences(text) and name_part(text):
                new = new.replace(name_part(text), name_part(redactor.redact(text)), 1)
            new = redactor.redact(new, _IN_AN_ID)  # The entry may have moved to another project since.
        if new != session:
            found[session] = new
    return found


def _is_known(access: Access, key: str) -> bool:
    return bool(rows_of(access, [key])) or items_about(access, StoreId.ENTRIES, key).exists()


def _redact(entry: Entry, redaction: Redaction, names: dict[str, Renames]) -> None:
    found = redaction.redactor.occurrences([getattr(entry, column) for column in _WRITTEN])
    found += redaction.folded.occurrences(entry.project)
    if not redaction.redactor.occurrences(entry.session):
        found += names["session"].of(entry.session) != entry.session
    for column in _WRITTEN:
        value = getattr(entry, column)
        if column in names:
            value = names[column].of(value)
        elif column in ("cause_ids", "effect_ids"):
            value = [names["key"].of(key) for key in value]
        else:
            value = redaction.redactor.redact(value)
        setattr(entry, column, value)
    entry.tags = list(dict.fromkeys(entry.tags))
    entry.project, entry.task = redaction.folded.redact(entry.project), task_key(entry.name)
    entry.is_failure = speaks_of_failure(entry)
    redaction.note(entry.path, found)


def _store(access: Access, entries: list[Entry]) -> None:
    for entry in entries:
        entry.save(update_fields=[*text_columns(Entry), "is_failure"])
    live = [entry for entry in entries if not entry.removed_at]
    forget_entries(access.space, [entry.pk for entry in live])
    index_entries(access.space, live)


def _rename_in_ledger(access: Access, keys: list[str], ids: Renames) -> None:
    for key in keys:
        if (new := ids.of(key)) != key:
            items_about(access, StoreId.ENTRIES, key).update(subject=new, path=path_of(new))
