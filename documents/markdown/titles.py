"""Finds the title in a note's text, and reads a line of Markdown as the words that a page shows."""

import re

from markdown_it import MarkdownIt

from base.limits import MAX_LABEL_CHARACTERS
from documents.markdown.mentions import WIKILINK, read_wikilink
from documents.markdown.properties import PROPERTY
from documents.markdown.spans import HTML_COMMENT, blank_out_code
from documents.markdown.structure import Heading, Structure
from documents.markdown.tags import TAG

_INLINE_PARSER = MarkdownIt("commonmark").enable("strikethrough")
_MARKUP = re.compile(r"[*_`\[<&\\~=%^{]")
_LONGEST_LINE = 10 * MAX_LABEL_CHARACTERS  # A heading's badges have long addresses.
# What Obsidian and site generators add to Markdown: wikilinks, marks, comments and anchors.
_EXTENSION = re.compile(
    rf"!?{WIKILINK.pattern}|==(?=\S)([^=]++)(?<=\S)==|%%.*?%%| (?:\^[\w-]+|\{{#[\w-]+\}})$"
)
# Any other name in angle brackets is text, as in `Vec<T>`.
_FORMATTING = re.compile(
    r"<!--|</?(?:a|b|br|code|del|div|em|font|i|img|kbd|mark|p|picture|s|small|source|span|strong|sub|sup|u)[\s/>]"
)
_LINK = r"!?\[[^\[\]]*+\](?:\([^()]*+\)|\[[^\[\]]*+\])"
_NO_PROSE = re.compile(
    rf"%%.*?%%|{HTML_COMMENT.pattern}|<a\s[^<>]*+>[^<>]*+</a>|<[^<>]*+>|&\w++;|\{{[{{%][^{{}}]*+\}}|{TAG.pattern}"
    rf"|{WIKILINK.pattern}|\[\s*+{_LINK}\s*+\](?:\([^()]*+\)|\[[^\[\]]*+\])|{_LINK}|{PROPERTY.pattern}"
    r"|^(?:import [^\n]*+(?<=[\"';])|export (?:const|default) [^\n]*+|\[TOC\]|\[!\[[^\[\]\n]*+\]\])",
    re.DOTALL | re.MULTILINE,
)


def title_heading(structure: Structure) -> Heading | None:
    """Find the first `# ` heading, unless prose stands above it. Pictures, links and comments are none."""
    heading = next((one for one in structure.headings if one.level == 1 and one.text), None)
    if heading and structure.lead and any(map(str.isalpha, _NO_PROSE.sub("", "\n".join(structure.lead)))):
        return None
    return heading


def plain_text(line: str) -> str:
    """Take the markup out of a line. A picture's description counts only where there are no other words."""
    if not _MARKUP.search(line):
        return line
    words, descriptions = [], []
    for token in _INLINE_PARSER.parseInline(_without_extensions(line[:_LONGEST_LINE]))[0].children or ():
        if token.type == "image":
            descriptions.append(token.content)
        elif token.type == "html_inline" and _FORMATTING.match(token.content):
            words.append(" " * token.content.startswith("<br"))
        else:
            words.append(token.content)
    return " ".join("".join(words).split()) or next(filter(None, descriptions), "")


def _without_extensions(line: str) -> str:
    pieces, position = [], 0
    for found in _EXTENSION.finditer(blank_out_code(line, "\0")):
        shown = line[slice(*found.span(found.lastindex))] if found.lastindex else ""
        if found[1]:
            link = read_wikilink(shown)[0]
            shown = "" if found[0].startswith("!") else link.label or shown
        pieces += [line[position : found.start()], shown]
        position = found.end()
    return "".join(pieces) + line[position:]
