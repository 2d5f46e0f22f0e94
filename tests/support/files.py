"""Folders and archives to import, and exports to look into."""

import io
import zipfile

from documents.history.versions import revision_at
from documents.models import Document, Version
from operations.core.operation import run
from operations.transfer.exporting import export
from operations.transfer.exports.unpacking import unpack_export
from operations.transfer.sources.archives import upload_source
from operations.transfer.sources.disk import disk_source


def make_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def folder_contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def make_zip(files):
    """A name may also be a `ZipInfo`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def zip_contents(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def import_path(agent, path, ignore=(), **arguments):
    with disk_source(path, ignore) as source:
        return agent.call("import", source=source, **arguments)


def import_bytes(agent, data, name="", **arguments):
    return agent.call("import", source=upload_source(io.BytesIO(data), name), **arguments)


def export_bytes(agent, **arguments):
    with run(export, agent.access, arguments).file as file:
        return file.read()


def export_folder(agent, folder):
    unpack_export(io.BytesIO(export_bytes(agent)), folder)
    return folder


def counts(reply):
    """Those that are not zero."""
    names = ("created", "updated", "unchanged", "skipped", "refused", "attachments")
    return {name: reply[name] for name in names if reply[name]}


def everything_in(agent):
    """All that a space knows of its documents, without what names the space or a row."""
    space = agent.access.space
    known = {}
    for document in Document.objects.filter(space=space):
        fields = {
            name: value for name, value in vars(document).items() if name not in ("_state", "id", "space_id")
        }
        versions = [
            (
                each.number,
                each.action,
                each.shown_actor,
                each.at,
                each.path,
                revision_at(document, each.number),
            )
            for each in document.versions.order_by("number")
        ]
        links = sorted(document.links.exclude(destination=None).values_list("text", "destination__path"))
        known[document.path] = (fields, versions, links)
    purges = Version.objects.filter(space=space, document=None).order_by("at")
    return known, [(purge.path, purge.at, purge.shown_actor) for purge in purges]
