"""Works out a document's title, tags, type and metadata. What a call gave wins over what the content says."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from base.errors import InvalidArgument
from base.limits import MAX_LABEL_CHARACTERS, MAX_TYPE_CHARACTERS
from base.metadata import clean_tags
from base.paths import drop_extension, name_of
from documents.history.reversals import Revision
from documents.markdown.structure import Structure, read_structure

EXCERPT_CHARACTERS = 200

_NAMESPACE = re.compile(r"(?<=[^_])___(?=[^_])")
_OWN_FIELDS = ("title", "tags", "type")  # Front matter keys that are not metadata.


@dataclass(frozen=True)
class Attributes:
    title: str
    tags: list[str]
    type: str
    metadata: dict[str, Any]
    excerpt: str
    structure: Structure
    warnings: list[str]


def derive_attributes(revision: Revision) -> Attributes:
    """Read a revision's attributes. The title is the front matter's, the first H1, or the path's name."""
    structure = read_structure(revision.content)
    front = structure.fields
    warnings = [structure.front_matter.problem] if structure.front_matter.problem else []
    try:
        tags = clean_tags(_tag_words(front.get("tags")))
    except InvalidArgument as refusal:
        tags = []
        warnings.append(f"The front matter's tags were not read. {refusal.message}")
    first_heading = next((h.text for h in structure.headings if h.level == 1 and h.text), "")
    title = _one_line(front.get("title")) or first_heading or drop_extension(name_of(revision.path))
    derived: dict[str, Any] = {
        "title": title[:MAX_LABEL_CHARACTERS],
        "tags": tags,
        "type": _one_line(front.get("type"))[:MAX_TYPE_CHARACTERS],
        "metadata": {key: value for key, value in front.items() if not _is_own_field(key, value)},
    }
    fields = {name: revision.given.get(name, value) for name, value in derived.items()}
    return Attributes(**fields, excerpt=_excerpt(structure), structure=structure, warnings=warnings)


def title_in_path(path: str) -> str:
    """Spell out a file's name. Logseq writes a title's `/` as `___` or `%2F`, and escapes other signs too."""
    name = drop_extension(name_of(path))
    spelled_out = _NAMESPACE.sub("/", unquote(name))
    return spelled_out if spelled_out.isprintable() and "\ufffd" not in spelled_out else name


def aliases_in(structure: Structure) -> list[str]:
    front = structure.fields
    value = front.get("aliases") or front.get("alias")
    parts = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else [value]
    return [alias for part in parts if (alias := _one_line(part)[:MAX_LABEL_CHARACTERS])]


def _is_own_field(key: str, value: Any) -> bool:
    """Say whether a front matter key is read as title, tags or type. Unfit values stay in the metadata."""
    return key in _OWN_FIELDS and not isinstance(value, dict if key == "tags" else dict | list)


def _one_line(value: Any) -> str:
    return "" if value is None or isinstance(value, dict | list) else " ".join(str(value).split())


def _tag_words(value: Any) -> list[str]:
    if isinstance(value, list):
        return [word for part in value for word in _one_line(part).split(",")]
    text = _one_line(value)
    return text.split(",") if "," in text else text.split()


def _excerpt(structure: Structure) -> str:
    headings = {heading.text for heading in structure.headings}
    words: list[str] = []
    for text in structure.prose:
        if text not in headings:
            words += without_markup(text[: 4 * EXCERPT_CHARACTERS]).split()
        if len(words) > EXCERPT_CHARACTERS // 3:
            break
    excerpt = " ".join(words)
    return excerpt if len(excerpt) <= EXCERPT_CHARACTERS else excerpt[: EXCERPT_CHARACTERS - 1] + "…"


def without_markup(text: str) -> str:
    text = re.sub(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]", r"\1", text)
    text = re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", text)
    return re.sub(r"\*\*|`|^\[[ xX]\] |\|? ?:?-{3,}:? ?\|", "", text)
