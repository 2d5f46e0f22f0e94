"""Reads and updates a current task, which is a document whose front matter holds the state.

Each project has one, and a blank project stands for the general one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, get_args

import yaml

from base.errors import Conflict, TooLarge
from base.limits import KIB, MAX_METADATA_BYTES
from base.text import one_line
from documents.kinds import task_path
from documents.lookup import find_document, find_live_document
from documents.markdown.front_matter import read_front_matter
from documents.models import Document
from documents.saving import Saved, save_change
from documents.writing import plan_write
from spaces.access import Access

Status = Literal["PLANNING", "IN_PROGRESS", "BLOCKED", "COMPLETED"]

FIELDS = ("activeTask", "status", "reason", "nextSteps", "lastCommit")
_FIRST_BODY = "\n# Current task\n"


@dataclass(frozen=True, kw_only=True)
class Task:
    active_task: str | None = None
    status: str = "PLANNING"
    reason: str | None = None
    next_steps: list[str] = field(default_factory=list)
    last_commit: str | None = None
    notes: str = ""  # What a person has written below the state.
    updated_at: datetime | None = None
    updated_by: str | None = None

    def fields(self) -> dict[str, Any]:
        values = (self.active_task, self.status, self.reason, self.next_steps, self.last_commit)
        return dict(zip(FIELDS, values, strict=True))


def current_task(access: Access, project: str = "") -> Task | None:
    """Read the current task. Return None if none has been set, or if this access cannot see it."""
    document = find_live_document(access, task_path(project))
    return task_in(document) if document else None


def task_in(document: Document) -> Task:
    front = read_front_matter(document.content)
    return replace(
        task_from(front.values | _given_metadata(document)),
        notes=document.content[front.end :].strip().removeprefix(_FIRST_BODY.strip()).strip(),
        updated_at=document.updated_at,
        updated_by=document.updated_by,
    )


def task_from(values: Mapping[str, Any]) -> Task:
    """Build a task from front matter. Odd values are tolerated, because people edit it by hand."""
    steps = values.get("nextSteps") or []
    status = str(values.get("status")).upper().replace(" ", "_").replace("-", "_")
    return Task(
        active_task=_text(values.get("activeTask")),
        status=status if status in get_args(Status) else "PLANNING",
        reason=_text(values.get("reason")),
        next_steps=[_text(step) or "" for step in (steps if isinstance(steps, list) else [steps])],
        last_commit=_text(values.get("lastCommit")),
    )


def advance_task(access: Access, changes: Mapping[str, Any], project: str = "") -> Saved:
    """Update a task, and clear what the changes make stale unless they give it anew."""
    before = current_task(access, project) or Task()
    is_another = changes.get("activeTask", before.active_task) != before.active_task
    if is_another and before.status == "COMPLETED":
        changes = Task().fields() | dict(changes)
    elif changes.get("status", before.status) != before.status:
        changes = {"reason": None, **changes}
    saved = update_task(access, changes, project)
    if is_another and before.active_task and before.next_steps and "nextSteps" not in changes:
        saved.warnings.append(
            f'The next steps of "{one_line(before.active_task, 80)}" were carried over to this task. '
            "If they do not belong to it, give `nextSteps`, which may be empty."
        )
    return saved


def update_task(access: Access, changes: Mapping[str, Any], project: str = "") -> Saved:
    """Merge `FIELDS` into the state, where an empty value clears one. The text below the state stays."""
    path = task_path(project)
    document = find_document(access, path)
    content = document.content if document and not document.trashed else _FIRST_BODY
    front = read_front_matter(content)
    if front.problem:
        raise Conflict(f"Mend or delete {path} first. {front.problem}", path=path)
    merged = dict.fromkeys(FIELDS) | {"status": "PLANNING"} | front.values
    # What a person has set in the editor's metadata rows moves into the front matter.
    given = _given_metadata(document)
    merged |= {name: given.pop(name) for name in FIELDS if name in given} | dict(changes)
    values = {key: value for key, value in merged.items() if value or key not in FIELDS}
    if values != front.values:
        content = f"---\n{_dump(values)}---\n{content[front.end :]}"
    if read_front_matter(content).problem:
        raise TooLarge(f"The task may take {MAX_METADATA_BYTES // KIB} KiB. Put long text in a note.")
    rest = {"metadata": given} if given else {}
    return save_change(
        access, plan_write(document, path=path, content=content, given=rest, derive=["metadata"])
    )


def _given_metadata(document: Document | None) -> dict[str, Any]:
    return dict(document.given.get("metadata", {})) if document and not document.trashed else {}


def _text(value: Any) -> str | None:
    return None if value in (None, "") else str(value)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Only double quotes give every line break back as it was.
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=None if text.isprintable() else '"')


_Dumper.add_representer(str, _Dumper.represent_text)


def _dump(values: dict[str, Any]) -> str:
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=MAX_METADATA_BYTES)
