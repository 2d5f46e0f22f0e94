"""Graphs whose text is out to be mistaken for Markdown, a path or YAML."""

from hypothesis import strategies as st

from documents.graph.facts import Edge, Graph, Node

PIECES = [
    *("a", "A", "é", "e\u0301", "ß", "数", "🚀", "1. ", "null", "Observations", ".md", ".", "..", "/", "\\"),
    *(" ", "    ", "\t", "\n", "\n\n", "\r", "\r\n", "\x0b", "\x1c", "\x85", "\xa0", "\u2028", "\ufeff"),
    *("- ", "* ", "-", "---", "===", "# ", "## Observations", "> ", "> " * 25, "```", "~~~", "[x] ", "[ ]"),
    *(
        "[[a]]",
        "[a]: b",
        "<!--",
        "<!---->",
        "<pre>",
        "&#10;",
        "&",
        "&amp;",
        ": ",
        '"',
        "'",
        " (2)",
        "<<<<<<< ",
    ),
]
characters = st.characters(codec="utf-8", exclude_characters="\0")
texts = st.lists(st.sampled_from(PIECES) | characters, max_size=6).map("".join)
short_texts = texts.map(lambda text: text[:200])


@st.composite
def graphs(draw):
    names = draw(st.lists(short_texts, unique=True, max_size=6))
    nodes = {name: Node(name, draw(short_texts), draw(st.lists(texts, max_size=4))) for name in names}
    ends = st.sampled_from([*names, "missing"])
    return Graph(nodes, draw(st.lists(st.builds(Edge, ends, ends, short_texts), unique=True, max_size=6)))
