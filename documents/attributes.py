"""Works out a document's title, tags, type and metadata. What a call gave wins over what the content says."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from base.errors import InvalidArgument
from base.limits import MAX_LABEL_CHARACTERS, MAX_TAGS, MAX_TYPE_CHARACTERS
from base.metadata import clean_tags
from base.paths import drop_extension, fold, name_of
from documents.history.reversals import Revision
from documents.kinds import DocumentKind, kind_of
from documents.markdown.payloads import without_data_addresses
from documents.markdown.properties import PROPERTY
from documents.markdown.structure import Structure, read_structure
from documents.markdown.tags import find_tags
from documents.markdown.titles import plain_text, title_heading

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
    """Read a revision's attributes."""
    structure = read_structure(revision.content)
    fields, given = structure.fields, revision.given
    warnings = [structure.front_matter.problem] if structure.front_matter.problem else []
    try:
        tags = clean_tags(_tag_words(fields.get("tags")))
    except InvalidArgument as refusal:
        tags = []
        warnings.append(f"The front matter's tags were not read. {refusal.message}")
    if "tags" not in given:
        known = set(map(fold, tags))
        tags += [tag for tag in find_tags(structure) if fold(tag) not in known]
        if len(tags) > MAX_TAGS:
            warnings.append(f"The text has {len(tags):,} tags. Only the first {MAX_TAGS} were read.")
    metadata = {key: value for key, value in fields.items() if not _is_own_field(key, value)}
    return Attributes(
        title=given["title"] if "title" in given else _title(revision.path, structure)[:MAX_LABEL_CHARACTERS],
        tags=given.get("tags", tags[:MAX_TAGS]),
        type=given.get("type", _one_line(fields.get("type"))[:MAX_TYPE_CHARACTERS]),
        metadata=_laid_over(metadata, given["metadata"]) if "metadata" in given else metadata,
        excerpt=_excerpt(structure),
        structure=structure,
        warnings=warnings,
    )


def _title(path: str, structure: Structure) -> str:
    name = drop_extension(name_of(path))
    if title := _one_line(structure.fields.get("title")):
        return title
    if (
        kind_of(path) == DocumentKind.ENTITY
    ):  # Its title is the name that relations know it by, to the letter.
        return next((one.text for one in structure.headings if one.level == 1 and one.text), name)
    heading = title_heading(structure)
    return (heading and plain_text(heading.text)) or _NAMESPACE.sub("/", name)


def _laid_over(derived: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Lay given metadata over the derived. `{}` hides all of that, and None hides one key."""
    hidden = {key for key in derived if not given or (key in given and given[key] is None)}
    return {key: value for key, value in (derived | given).items() if key not in hidden}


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
            start = without_data_addresses(text)[: 4 * EXCERPT_CHARACTERS]
            words += without_markup(PROPERTY.sub("", start)).split()
        if len(words) > EXCERPT_CHARACTERS // 3:
            break
    excerpt = " ".join(words)
    return excerpt if len(excerpt) <= EXCERPT_CHARACTERS else excerpt[: EXCERPT_CHARACTERS - 1] + "…"


def without_markup(text: str) -> str:
    text = re.sub(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]", r"\1", text)
    text = re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", text)
    return re.sub(r"\*\*|`|<a\s[^<>]*+>|</a>|^\[[ xX]\] |\|? ?:?-{3,}:? ?\|", "", text)
