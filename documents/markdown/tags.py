"""Finds the `#tags` in a note's text, by Obsidian's rules."""

import re

from base.limits import MAX_TAG_CHARACTERS
from base.paths import fold
from documents.markdown.spans import HTML_COMMENT, blank_out_code
from documents.markdown.structure import Structure

# Letters of any script, digits, emoji, `_`, `-` and `/`.
_LETTER = (
    r"[^\s\x00-,.:-@\[-^`{-\xbf\u2000-\u200c\u200e-\u206f\u2e00-\u2e7f\u3001-\u3003\u3008-\u3011"
    r"\uff01-\uff0f\uff1a-\uff1f]"
)
# A tag starts a word, which may be emphasised or open a table's cell. Digits and dashes alone, as in `#12` or
# `#12-14`, are none. Group 1 is the tag without its `#`.
TAG = re.compile(
    r"#(?:(?<![^\s|]#)|(?<=(?<!\S)\*#)|(?<=(?<!\S)(?:\*\*|==|~~)#))"
    rf"(?![\d/_-]*+(?!{_LETTER}))({_LETTER}{{1,{MAX_TAG_CHARACTERS}}}+)(?!{_LETTER})"
)

_FILLER = "\0"  # It is no space, so that a `#` right after a span does not start a word.
# Comments and displayed math may run over several paragraphs. All else ends with its own.
_NO_TAGS_INSIDE = re.compile(
    r"\\[$%]|%%.*?%%|\$\$.*?\$\$|\$(?=[^\s$])[^$\n]*+(?<=\S)\$(?!\d)"
    rf"|{HTML_COMMENT.pattern}|</?[A-Za-z][^<>\f]*+>"
    r"|\[\[[^\[\]\n]*+\]\]|\[[^\[\]\f]*+\]\([^()\[\f]*+\)",
    re.DOTALL,
)


def find_tags(structure: Structure) -> list[str]:
    """List the tags in the text, once each. Code, comments, math, links and HTML tags have none."""
    if not any("#" in text for text in structure.prose):
        return []
    words = _NO_TAGS_INSIDE.sub(_FILLER, "\n\f".join(blank_out_code(one, _FILLER) for one in structure.prose))
    tags: dict[str, str] = {}
    for tag in TAG.findall(words):
        tags.setdefault(fold(tag), tag)
    return list(tags.values())
