"""Reduces the address of a git remote to the form that all clones of one repository share."""

import re
from urllib.parse import unquote

MAX_ADDRESS_CHARACTERS = 4096

_SCHEME = re.compile(r"^(?:[\w+.-]+::)?(?:([\w+.-]+)://)?")
# A password may hold any character, so after a colon the login runs up to the last @.
_LOGIN = re.compile(r"^[^/]*:.*@|^[^/]*@", re.DOTALL)
_HOST_AND_PATH = re.compile(r"(\[[\da-f:.]+\]|[\w.-]+)[:/](.*)")
_PORT = re.compile(r"^(\[[^\]]*\]|[^:/]*):\d*(?=/)")
_DRIVE = re.compile(r"^/?([A-Za-z]):[/\\]")
_SSH_HOST = re.compile(r"^(?:ssh|altssh|vs-ssh|www)\.(?=.*\.)")
_AZURE = "dev.azure.com"


def clean_remote(address: str) -> str:
    """Reduce an address to `host/owner/name`, or to `/a/path` for a folder. It is blank if it is neither.

    The scheme, login, port, query and `.git` are dropped. Cleaning the result again leaves it as it is.
    """
    _, scheme, rest = _SCHEME.split(address.strip(), maxsplit=1)
    if scheme == "file" or (not scheme and (rest.startswith(("/", "\\")) or _DRIVE.match(rest))):
        segments = _segments(portable_path(unquote(rest.removeprefix("localhost")) if scheme else rest))
        return "".join(f"/{segment}" for segment in segments)
    rest = _LOGIN.sub("", rest)
    if scheme:  # Without a scheme, what follows the colon is a path, even if it is a number.
        rest = _PORT.sub(r"\1", rest)
    if not (parts := _HOST_AND_PATH.fullmatch(unquote(re.split("[?#]", rest)[0]).lower())):
        return ""
    host, segments = _one_spelling(_SSH_HOST.sub("", parts[1]), _segments(parts[2]))
    return "/".join([host, *segments]) if segments else ""


def portable_path(path: str) -> str:
    """Spell an absolute path of any system with single slashes, and a Windows drive as its first folder."""
    path = _DRIVE.sub(lambda drive: f"/{drive[1].lower()}/", path).replace("\\", "/")
    return "".join(f"/{segment}" for segment in path.split("/") if segment)


def _segments(path: str) -> list[str]:
    path = path.replace("\0", "-").rstrip("/").removesuffix(".git")
    return [segment for segment in path.split("/") if segment not in ("", ".", "~")]


def _one_spelling(host: str, segments: list[str]) -> tuple[str, list[str]]:
    """Undo what Azure DevOps and Bitbucket Server spell differently over SSH and over HTTPS."""
    if host.endswith(".visualstudio.com"):
        host, segments = _AZURE, [host.partition(".")[0], *(s for s in segments if s != "defaultcollection")]
    if host in (_AZURE, "visualstudio.com"):
        host, segments = _AZURE, segments[1:] if segments[:1] == ["v3"] else segments
        if segments[1:2] == ["_git"]:  # The project is left out where the repository has its name.
            segments = [segments[0], segments[-1], segments[-1]]
    if len(segments) == 3 and segments[0] == "scm":
        segments = segments[1:]
    return host, [segment for segment in segments if segment != "_git"]
