import sys
from argparse import ArgumentParser, Namespace

from base.errors import InvalidArgument, TooLarge
from base.limits import MAX_DOCUMENT_BYTES, MIB
from memory_site.cli.caller import OperationRoute, call, show
from memory_site.cli.options import add_operation_options, values_of
from operations.transfer.sources.decoding import UTF8, decode
from operations.transfer.sources.files import unreadable_as_refusal

WRITE = OperationRoute("operations.documents.writing:write", "POST /api/documents")
FIELDS = {
    "title": "(default: from the content)",
    "tags": "separated by commas",
    "type": "a word for what it is, like decision",
    "metadata": "a JSON object",
    "source": "where it comes from",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", help="like /projects/shop/decisions")
    parser.add_argument("--append", action="store_true", help="add to the end in place of replacing")
    parser.add_argument(
        "--expected-version", type=int, metavar="N", help="fail unless at this version (0: must not exist)"
    )
    for name, summary in FIELDS.items():
        parser.add_argument(f"--{name}", help=summary)
    add_operation_options(parser)


def run(arguments: Namespace) -> None:
    reply = call(
        WRITE,
        arguments.space,
        path=arguments.path,
        content=_standard_input(),
        mergeStrategy="append" if arguments.append else None,
        expectedVersion=arguments.expected_version,
        **values_of(arguments, *FIELDS),
    )
    outcome = f"{reply['action'].capitalize()} {reply['path']} (version {reply['version']}).\n"
    show(reply, outcome, as_json=arguments.json)


def _standard_input() -> str:
    if sys.stdin is None:
        raise InvalidArgument("Standard input is closed. Send the content, as in `memory write /a < a.md`.")
    if sys.stdin.isatty():
        print("Type the content, then Ctrl-D (on Windows, Ctrl-Z and Enter).", file=sys.stderr)
    with unreadable_as_refusal("Standard input"):
        data = sys.stdin.buffer.read(MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise TooLarge(f"A document may take {MAX_DOCUMENT_BYTES // MIB} MiB. Split it into several.")
    try:
        content, encoding = decode(data)
    except InvalidArgument as refusal:
        raise InvalidArgument(f"Standard input was refused: {refusal.message}") from None
    if encoding != UTF8:
        print(f"memory: warning: Standard input was read as {encoding}.", file=sys.stderr)
    return content
