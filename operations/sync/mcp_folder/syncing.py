"""One call on a project: take in what changed on disk, do the call, and write out what changed in the space.

The files are written inside the call's transaction. If that then fails to commit, they are merely ahead of
the space, like after a pull, and the next call takes them in.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from django.db.models import Count, Max

from base.database_errors import database_errors
from base.errors import Conflict, InvalidArgument, Refusal
from base.files import atomic_write
from documents.models import ProjectFile, Relation, Version
from operations.sync.mcp_folder.mirrors import CONTEXT, GRAPH, Mirror
from operations.sync.mcp_folder.root import (
    FOLDER,
    file_errors,
    find_root,
    inside,
    locked,
    read_file,
    space_name,
)
from operations.transfer.graph.json_text import line_at
from spaces.access import Access, local_access, server_access
from spaces.locking import writing
from spaces.models import Space
from spaces.tenancy import get_space

T = TypeVar("T")

SYNC_JOB = "project-files"
_ATTEMPTS = 3


@dataclass(frozen=True)
class Project:
    root: Path
    access: Access


class _ChangedMeanwhile(Conflict):
    """By git or an editor, which know nothing of the lock."""


def on_project(
    caller: Access, path: str, call: Callable[[Project], T], *, confirmed: str | None, writes: bool
) -> T:
    with file_errors(path), database_errors():
        root = find_root(path, confirmed=confirmed, may_create=caller.can_write)
        access = local_access(_space_of(root), actor=caller.actor.name, read_only=not caller.can_write)
        project = Project(root, access)
        with locked(root):
            if not writes:
                _with_retries(project, lambda _: None, writes=False)
                return call(project)
            return _with_retries(project, call, writes=True)


def file_text(project: Project, mirror: Mirror) -> str | None:
    return _File(project.root, mirror).text()


def _space_of(root: Path) -> Space:
    get_space()  # The default space is always the first.
    return Space.objects.get_or_create(name=space_name(root))[0]


def _with_retries(project: Project, call: Callable[[Project], T], *, writes: bool) -> T:
    for _ in range(_ATTEMPTS - 1):
        try:
            return _in_step(project, call, writes=writes)
        except _ChangedMeanwhile:
            continue
    return _in_step(project, call, writes=writes)


def _in_step(project: Project, call: Callable[[Project], T], *, writes: bool) -> T:
    space = project.access.space
    files = [_File(project.root, mirror) for mirror in (GRAPH, CONTEXT)]
    seen = ProjectFile.objects.filter(space=space)
    if not writes:
        stamp = _stamp(project.access)
        if set(seen.values_list("name", "digest", "stamp")) == {
            (f.mirror.name, f.digest, stamp) for f in files
        }:
            return call(project)
    with writing(space):
        records = {record.name: record for record in seen.defer("text")}
        for file in files:
            file.take_in(
                records.setdefault(file.mirror.name, ProjectFile(space=space, name=file.mirror.name))
            )
        result = call(project)
        if project.access.can_write:
            stamp = _stamp(project.access)
            for file in files:
                file.write_out(project.access, records[file.mirror.name], stamp)
        return result


def _stamp(access: Access) -> str:
    """Differs whenever the space has changed, by any route."""
    versions = access.query(Version).order_by("-at", "-pk").values_list("pk", "at")
    relations = access.query(Relation).aggregate(Max("pk"), Count("deleted_at"))
    return repr([*versions[:1], *relations.values()])


class _File:
    def __init__(self, root: Path, mirror: Mirror) -> None:
        self.mirror = mirror
        self.path = inside(root, f"{FOLDER}/{mirror.name}")
        self.data = read_file(self.path)

    @property
    def digest(self) -> str:
        return "" if self.data is None else hashlib.sha256(self.data).hexdigest()

    def text(self) -> str | None:
        try:
            return None if self.data is None else self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = line_at(error.object.decode("latin-1"), error.start)
            raise InvalidArgument(f"Line {line} is not UTF-8. Save the file as UTF-8.") from None

    def take_in(self, record: ProjectFile) -> None:
        if record.digest == self.digest:
            return
        try:
            base = record.text if record.digest else None
            self.mirror.take_in(server_access(record.space, job=SYNC_JOB), base, self.text())
        except Refusal as refusal:
            raise Conflict(
                f"{self.path} cannot be taken in. {refusal.message} The file was left as it is: "
                "mend it and repeat the call.",
                path=str(self.path),
            ) from None
        self._remember(record, stamp="")

    def write_out(self, access: Access, record: ProjectFile, stamp: str) -> None:
        if record.stamp == stamp:
            return
        if (text := self.mirror.rewritten(access, self.text())) is None:
            record.stamp = stamp
            record.save()
            return
        if read_file(self.path) != self.data:
            raise _ChangedMeanwhile(f"{self.path} keeps changing. Repeat the call when that has stopped.")
        # Git on Windows checks text out with CRLF.
        self.data = (text.replace("\n", "\r\n") if b"\r\n" in (self.data or b"") else text).encode()
        self._remember(record, stamp=stamp)
        with atomic_write(self.path) as output:
            output.write(self.data)

    def _remember(self, record: ProjectFile, *, stamp: str) -> None:
        record.digest, record.stamp, record.text = self.digest, stamp, self.text() or ""
        record.save()
