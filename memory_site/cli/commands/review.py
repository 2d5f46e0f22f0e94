"""`memory review` lists what is worth tidying, or settles one item, here or on MEMORY_SERVER_URL."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from base.errors import InvalidArgument
from memory_site.cli.caller import OperationRoute, call, show
from memory_site.cli.options import add_operation_options, values_of
from memory_site.cli.remote import Json
from operations.transfer.report import printable

LIST = OperationRoute("operations.review.listing:review", "GET /api/review")
SETTLE = OperationRoute("operations.review.settling:settle", "POST /api/review/{id}")


def add_review_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action", nargs="?", choices=["supersede", "merge", "dismiss"], help="what to do with the item"
    )
    parser.add_argument("id", nargs="?", metavar="ID", help="an item's id, from the list")
    parser.add_argument("--keep", choices=["earlier", "later"], help="the side that stays (default: later)")
    parser.add_argument("--seal", help="refuse if the item has changed since it was listed with this seal")
    parser.add_argument("--project", help="only this project and what is general")
    parser.add_argument("--kind", choices=["conflict", "duplicate", "broken-link"], help="list only these")
    parser.add_argument("--limit", type=int, default=20, help="how many to list (default: 20)")
    parser.add_argument("--offset", type=int, default=0, help="how many to skip")
    add_operation_options(parser)


def run_review(arguments: Namespace) -> None:
    if arguments.action:
        if not arguments.id:
            raise InvalidArgument(f"Say which item to {arguments.action}. `memory review` lists their ids.")
        chosen = values_of(arguments, "id", "action", "keep", "project", "seal")
        reply = call(SETTLE, arguments.space, **chosen)
        lines = [reply["message"], f"To take it back: memory undo --change-ids {reply['changeId']}"]
    else:
        reply = call(LIST, arguments.space, **values_of(arguments, "project", "kind", "limit", "offset"))
        lines = [line for item in reply["items"] for line in _lines(item)]
        count = f"{len(reply['items'])} of {reply['total']:,}"
        advice = f"{count}. To settle one: memory review supersede|merge|dismiss ID"
        lines.append(advice if reply["total"] else "There is nothing to review.")
    show(reply, "".join(f"{printable(line)}\n" for line in lines), as_json=arguments.json)


def _lines(item: Json) -> Iterator[str]:
    yield item["id"] + (f"  {item['target']} ({item['cause']})" if "target" in item else "")
    labels = [
        f"  ({name}, {side['updatedAt'][:10]}, {side['actor']})"
        for name, side in zip(("earlier", "later"), item.get("sides", []), strict=False)
    ]
    for place, (path, snippet) in enumerate(zip(item["paths"], item["snippets"], strict=True)):
        yield f"  {path}{labels[place] if labels else ''}"
        if snippet:
            yield f"    {snippet}"
    for earlier, later in item.get("differences", []):
        yield f"  They differ: “{earlier}” and “{later}”"
    if item.get("sides") and item["sides"][1].get("replaces"):
        yield "  supersede replaces the earlier statement in its note, and leaves the rest."
    yield ""
