import gc
from argparse import ArgumentParser, Namespace

from memory_site.cli.options import add_space_option
from memory_site.startup import open_store


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--toolset", default="default", help="offer another set of tools, such as graph")
    parser.add_argument("--actor", help="record changes under this name (default: local:<the client's name>)")
    parser.add_argument("--read-only", action="store_true", help="offer only the tools that read")
    add_space_option(parser)


def run(arguments: Namespace) -> None:
    # Imports make many objects and little garbage, and looking for it takes a tenth of the start.
    gc.disable()
    open_store()
    from mcp_bridge.stdio import serve_stdio
    from mcp_bridge.toolsets import load_toolset
    from operations.journal.upkeep import upkeep
    from operations.sync.at_start import take_in_graph_file, take_in_knowledge
    from search.embedding.worker import start_worker
    from spaces.tenancy import get_space

    toolset = load_toolset(arguments.toolset)
    gc.freeze()
    gc.enable()
    take_in_knowledge(arguments.space)
    if arguments.toolset == "graph":
        take_in_graph_file(arguments.space)
    start_worker(after=1)  # Loading the model would hold up the first reply.
    with upkeep(pruning=False):
        serve_stdio(toolset, get_space(arguments.space), actor=arguments.actor, read_only=arguments.read_only)
