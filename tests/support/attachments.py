"""Attachments for tests."""

import struct
import zlib

from attachments.models import Chunk
from operations.attachments.reading import read
from operations.core.operation import run


def png(width=1, height=1, colour=(15, 118, 110)):
    """A real picture of one colour."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress((b"\0" + bytes(colour) * width) * height))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def attach(agent, path, *contents):
    """Store each of the contents in turn, and return the last reply."""
    return [agent.call("save_attachment", path=path, content=content) for content in contents][-1]


def bytes_at(agent, path, version=None):
    return b"".join(run(read, agent.access, {"path": path, "version": version}).chunks())


def attached(agent):
    """The bytes of the live attachments, by path."""
    return {file["path"]: bytes_at(agent, file["path"]) for file in agent.call("list_attachments")["files"]}


def stored_bytes():
    return sorted(bytes(chunk.data) for chunk in Chunk.objects.all())
