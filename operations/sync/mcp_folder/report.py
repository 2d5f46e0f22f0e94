"""Writes the graph of an `.mcp` folder as one Markdown page for people to read."""

import re
from collections.abc import Iterator

from base.errors import Conflict, InvalidPath
from base.files import atomic_write
from documents.graph.collation import alphabetical, sorted_edges, with_sorted_observations
from documents.graph.entities import whole_graph
from documents.graph.facts import Graph
from operations.sync.mcp_folder.root import inside, read_file
from operations.sync.mcp_folder.syncing import McpFolder

_MARK = "<!-- Made from .mcp/memory.json by n2n_export_markdown, which overwrites it. -->"


def write_report(folder: McpFolder, name: str) -> str:
    """Write the page and return its path. It may replace an earlier report, but no other file."""
    folder.access.require_write()
    path = inside(folder.root, name)
    if path.suffix.lower() not in (".md", ".markdown") or ".git" in path.relative_to(folder.root).parts:
        raise InvalidPath("`outputPath` must name a .md file in the project, such as docs/graph.md.")
    if (earlier := read_file(path)) and not earlier.startswith(_MARK.encode()):
        raise Conflict(
            f"{path} exists and was not exported by Memory. Delete it, or give another `outputPath`."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as output:
        output.writelines(f"{line}\n".encode() for line in _lines(whole_graph(folder.access)))
    return str(path)


def _lines(graph: Graph) -> Iterator[str]:
    yield from (_MARK, "", "# Knowledge graph", "", "## Entities")
    for name in sorted(graph.nodes, key=alphabetical):
        node = with_sorted_observations(graph.nodes[name])
        yield from ("", f"### {_plain(name)}" + (f" ({_plain(node.type)})" if node.type else ""))
        yield from [""] * bool(node.observations)
        yield from (f"- {' '.join(observation.split())}" for observation in node.observations)
    if graph.edges:
        yield from ("", "## Relations", "", "| From | Relation | To |", "|---|---|---|")
        for edge in sorted_edges(graph.edges):
            yield f"| {_plain(edge.source)} | {_plain(edge.type)} | {_plain(edge.target)} |"


def _plain(text: str) -> str:
    return re.sub(r"[\\`*|<\[]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
