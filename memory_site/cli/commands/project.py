"""`memory project name`, `list` and `merge` work here or on MEMORY_SERVER_URL."""

from argparse import ArgumentParser, Namespace

from base.checkouts import working_folder
from base.errors import NotFound
from base.text import counted
from memory_site.cli.caller import OperationRoute, call, show
from memory_site.cli.folder_project import ask_name, identity_of
from memory_site.cli.options import add_operation_options, disk_path
from operations.transfer.report import printable

LIST = OperationRoute("operations.projects.listing:list_projects", "GET /api/projects")
MERGE = OperationRoute("operations.projects.merging:merge", "POST /api/projects/merge")
NO_PROJECT = 1
_COUNTS = {"documents": "document", "entries": "entry", "sessions": "session", "identities": "identity"}


def add_project_arguments(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(required=True, metavar="name|list|merge")
    name = verbs.add_parser("name", help="print the name of a folder's project")
    name.add_argument("dir", nargs="?", type=disk_path, metavar="DIR", help="(default: the working folder)")
    listing = verbs.add_parser("list", help="list the projects")
    merge = verbs.add_parser("merge", help="move everything in one project to another, or rename it")
    merge.add_argument("old", metavar="OLD")
    merge.add_argument("new", metavar="NEW")
    for verb, act in ((name, _name), (listing, _list), (merge, _merge)):
        add_operation_options(verb)
        verb.set_defaults(act=act)


def run_project(arguments: Namespace) -> int | None:
    status: int | None = arguments.act(arguments)
    return status


def _name(arguments: Namespace) -> int | None:
    if arguments.dir and not arguments.dir.is_dir():
        raise NotFound(f"There is no folder {printable(str(arguments.dir))}.")
    if not (identity := identity_of(arguments.dir or working_folder())):
        return NO_PROJECT
    reply = ask_name(identity, arguments.space)
    show(reply, reply["name"] + "\n", as_json=arguments.json)
    return None


def _list(arguments: Namespace) -> None:
    reply = call(LIST, arguments.space)
    width = max((len(project["name"]) for project in reply["projects"]), default=0)
    lines = [
        f"{project['name']:{width}}  {project['updatedAt'][:10]}  {_counts(project)}"
        for project in reply["projects"]
    ]
    text = "".join(f"{printable(line)}\n" for line in lines)
    show(reply, text or "There are no projects yet.\n", as_json=arguments.json)


def _merge(arguments: Namespace) -> None:
    reply = call(MERGE, arguments.space, old=arguments.old, new=arguments.new)
    count = reply.get("attachments")
    files = f" Its {counted(count, 'attachment')} moved too." if count else ""
    text = (
        f"Moved to {reply['name']}: {_counts(reply)}.{files}\n"
        f"To take it back: memory undo --change-ids {reply['changeId']}\n"
    )
    show(reply, text, as_json=arguments.json)


def _counts(numbers: dict[str, int]) -> str:
    known = [(numbers[many], one, many) for many, one in _COUNTS.items() if many in numbers]
    return ", ".join(f"{number:,} {one if number == 1 else many}" for number, one, many in known)
