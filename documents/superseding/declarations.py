"""Reads what a revision supersedes: what calls have set in `given`, and what its front matter names."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from base.limits import MAX_PATH_CHARACTERS, MAX_SUPERSEDED
from base.sessions import SESSION_PREFIX
from documents.markdown.mentions import WIKILINK

SUPERSEDES = "supersedes"  # The key in the front matter, and in `given`.
WITHIN = "supersedes_within"  # In `given`: the folder of each declaration that a limited token has made.

_ENTRY_PREFIXES = ("entry:", SESSION_PREFIX)
_UNESCAPED_MARK = re.compile(r"(?<!\\)#")
_MARK_IN_A_LINK = re.compile(r"#(?=\S)")


class Declaration(NamedTuple):
    name: str  # A path, or in front matter whatever a link may name. Blank for the document itself.
    heading: str = ""
    exact: bool = True  # Whether a call has set it. Otherwise the name is resolved as a link is.
    within: str = ""  # If set, the name counts only inside this folder.

    def __str__(self) -> str:
        return f"{self.name}#{self.heading}" if self.heading else self.name

    @property
    def names_an_entry(self) -> bool:
        return self.name.startswith(_ENTRY_PREFIXES)

    @property
    def stored(self) -> str:
        """The form in `given`. A `#` in the name gets a backslash, which no path can hold."""
        return str(self._replace(name=self.name.replace("#", r"\#")))

    @classmethod
    def from_stored(cls, text: str) -> "Declaration":
        name, *heading = _UNESCAPED_MARK.split(text, maxsplit=1)
        return cls(name.replace(r"\#", "#"), "".join(heading))


def declarations_of(given: Mapping[str, Any], front_matter: Mapping[str, Any]) -> list[Declaration]:
    """List what calls have set, and then what the front matter adds. An empty list overrules the latter."""
    if given.get(SUPERSEDES) == []:
        return []
    found: dict[str, Declaration] = {}
    for one in (*set_by_calls(given), *in_front_matter(front_matter)):
        found.setdefault(one.stored, one._replace(within=given.get(WITHIN, {}).get(one.stored, "")))
    return list(found.values())[:MAX_SUPERSEDED]


def set_by_calls(given: Mapping[str, Any]) -> list[Declaration]:
    return [Declaration.from_stored(text) for text in given.get(SUPERSEDES, [])]


def in_front_matter(values: Mapping[str, Any]) -> list[Declaration]:
    found = []
    for text in (
        text for key, value in values.items() if key.lower() == SUPERSEDES for text in _texts(value)
    ):
        name, *heading = (
            [text] if text.startswith(_ENTRY_PREFIXES) else _MARK_IN_A_LINK.split(text, maxsplit=1)
        )
        if text.strip("/.") and len(text) <= MAX_PATH_CHARACTERS:
            found.append(Declaration(name.strip(), "".join(heading), exact=False))
    return found


def under_folder(folder: str, given: dict[str, Any]) -> dict[str, Any]:
    """Point what a document declares at where their targets land, when all are imported into a folder."""
    top = folder.rstrip("/")
    placed = {
        one.stored: one._replace(name=top + one.name).stored if one.name.startswith("/") else one.stored
        for one in set_by_calls(given)
    }
    folders = {placed.get(text, text): top + within for text, within in given.get(WITHIN, {}).items()}
    changed = {SUPERSEDES: list(placed.values()), WITHIN: folders}
    return {name: changed.get(name, value) for name, value in given.items()}


def _texts(value: Any) -> Iterator[str]:
    for part in value if isinstance(value, list) else [value]:
        if isinstance(part, list):  # YAML reads a wikilink without quotes as a list in a list.
            yield ", ".join(_texts(part))
        elif isinstance(part, str | int | float) and not isinstance(part, bool):
            for text in WIKILINK.findall(str(part)) or [str(part)]:
                yield " ".join(text.partition("|")[0].split())
