"""What the tests of `memory sync` compare."""

from attachments.contents import read_content
from attachments.lookup import live_attachments
from documents.lookup import live_documents
from tests.support.files import folder_contents


def on_disk(folder):
    return {name: data for name, data in folder_contents(folder).items() if not name.startswith(".trash/")}


def in_memory(agent):
    """A space's documents and attachments, as the files that a sync makes of plain paths."""
    notes = {f"{one.path[1:]}.md": one.content.encode() for one in live_documents(agent.access)}
    return notes | {one.path[1:]: read_content(agent.access, one) for one in live_attachments(agent.access)}


def changes(reply):
    return sorted((change["side"], change["action"], change["file"]) for change in reply["changes"])


def stamps(folder):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("*")}
