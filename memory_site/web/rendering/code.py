"""Writing code with its syntax highlighted, and formulas as MathML."""

import re
from html import escape, unescape
from xml.etree.ElementTree import tostring

from latex2mathml.commands import FUNCTIONS
from latex2mathml.converter import convert_to_element
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from memory_site.web.rendering.bounds import Allowance, is_past

# Some lexers are very slow on odd text, so only short lines in common languages are highlighted.
_HIGHLIGHTED_LINE = 400
_LANGUAGES = """bash c c# c++ clojure console cpp cs csharp css dart diff docker dockerfile elixir go golang
graphql haskell hcl html http ini java javascript js json jsx kotlin lua make makefile markdown md nginx
nix perl php powershell proto py python r rb rs ruby rust scala scss sh shell sql swift terraform toml ts tsx
typescript xml yaml zig zsh"""
LEXERS = {name: name for name in _LANGUAGES.split()} | {"yml": "yaml", "jsonc": "json", "patch": "diff"}
# In Obsidian, a block in one of these languages is drawn or run.
_NOT_DRAWN = {
    "mermaid": "A Mermaid diagram",
    "base": "A base",
    "dataview": "A Dataview query",
    "dataviewjs": "A Dataview script",
    "query": "A search",
    "tasks": "A query for tasks",
}

_MATH_TAGS = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow
mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
_MATH_ATTRIBUTES = """accent accentunder columnalign columnspan depth display displaystyle fence form height
largeop linethickness lspace mathcolor mathsize mathvariant maxsize minsize movablelimits notation rspace
scriptlevel separator stretchy symmetric voffset width"""
MATH_TAGS, MATH_ATTRIBUTES = frozenset(_MATH_TAGS.split()), frozenset(_MATH_ATTRIBUTES.split())
MAX_FORMULA_CHARACTERS = 4_000
# With these a short formula can grow without end: macros expand, and each `\sideset` doubles what it holds.
_MULTIPLIES = re.compile(r"\\(?:def|newcommand|newenvironment|sideset)(?![A-Za-z])")
# Only with braces does the converter pick the letter's own character, which is all that browsers show.
_UNBRACED_LETTER = re.compile(r"(\\math(?:bb|bf|cal|frak|scr|sf|tt))\s+([A-Za-z0-9])")


def code_html(code: str, language: str, allowance: Allowance) -> str:
    html = escape(code)
    fits = len(code) <= allowance.code and max(map(len, code.split("\n"))) <= _HIGHLIGHTED_LINE
    if language in LEXERS and fits:
        allowance.code -= len(code)
        html = highlight(code, get_lexer_by_name(LEXERS[language]), HtmlFormatter(nowrap=True))
    what = _NOT_DRAWN.get(language)
    caption = f'<p class="caption">{what}, shown as its source</p>' if what else ""
    return f'{caption}<pre tabindex="0"><code>{html}</code></pre>'


def math_html(latex: str, allowance: Allowance, *, is_displayed: bool) -> str:
    """Write a formula as MathML. One that cannot be converted is shown as its source."""
    fits = len(latex) <= min(MAX_FORMULA_CHARACTERS, allowance.math) and not is_past(allowance.until)
    html = None
    if fits and not _MULTIPLIES.search(latex):
        allowance.math -= len(latex)
        html = _mathml(latex, "block" if is_displayed else "inline")
    html = html or f'<code title="This formula is shown as its source">{escape(latex.strip())}</code>'
    return f'<span class="formula" tabindex="0">{html}</span>' if is_displayed else html


def _mathml(latex: str, display: str) -> str | None:
    latex = _UNBRACED_LETTER.sub(r"\1{\2}", latex).replace("{aligned}", "{align*}")
    try:
        formula = convert_to_element(latex, display=display)
        for element in formula.iter():
            element.attrib = {name: value for name, value in element.items() if name in MATH_ATTRIBUTES}
            element.text = element.text and unescape(element.text)
            if element.tag == "mi" and f"\\{element.text}" in FUNCTIONS:  # Or `\sin x` would read "sinx".
                element.tag, element.attrib = "mo", {"lspace": "0.167em", "rspace": "0.167em"}
        return tostring(formula, encoding="unicode", short_empty_elements=False)
    except Exception:  # The converter's errors have no common base, and bad input raises built-in ones too.
        return None
