"""`memory redact` removes a text from a space, and `memory scrub` wipes what deleted rows have left."""

import sys
from argparse import ArgumentParser, Namespace

from base.errors import InvalidArgument
from base.limits import MAX_DOCUMENT_BYTES
from memory_site.cli.caller import OperationRoute, call, show
from memory_site.cli.options import add_operation_options
from memory_site.startup import open_store
from operations.transfer.report import printable
from operations.transfer.sources.files import unreadable_as_refusal

REDACT = OperationRoute("operations.redaction:redact", "POST /api/redact", purges=True)


def add_redact_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The text comes on standard input, so that it is in no shell's history."
    parser.add_argument("--dry-run", action="store_true", help="say where the text is, and change nothing")
    add_operation_options(parser)


def run_redact(arguments: Namespace) -> None:
    reply = call(REDACT, arguments.space, text=_read_text(), dryRun=arguments.dry_run)
    count = reply["occurrences"]
    verb = "Would redact" if arguments.dry_run else "Redacted"
    heading = f"{verb} {count:,} occurrence{'s' * (count != 1)} in:" if count else "The text was not found."
    lines = [heading, *(f"  {printable(path)}" for path in reply["paths"])]
    show(reply, "\n".join(lines) + "\n", as_json=arguments.json)


def _read_text() -> str:
    """Read standard input as UTF-8. A wrong guess at another encoding would leave the text where it is."""
    if sys.stdin is None:
        raise InvalidArgument("Standard input is closed. Send the text, as in `memory redact < secret.txt`.")
    if sys.stdin.isatty():
        print("Paste the text, then Enter and Ctrl-D (on Windows, Ctrl-Z and Enter).", file=sys.stderr)
    with unreadable_as_refusal("Standard input"):
        data = sys.stdin.buffer.read(MAX_DOCUMENT_BYTES)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidArgument("Standard input is not UTF-8. Send the text as UTF-8.") from None


def add_scrub_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Other writers wait until it has finished, and on PostgreSQL readers do too."


def run_scrub(arguments: Namespace) -> int:
    open_store()
    from memory_site.storage.upgrades import reporting_failures
    from operations.core.scrubbing import backups_warning, scrub

    with reporting_failures():
        remains = scrub(thoroughly=True)
    outcome = "" if remains else "The database's files hold nothing that was destroyed.\n"
    show({"warnings": [*remains, backups_warning()]}, outcome, as_json=False)
    return int(bool(remains))
