"""Settles one item of the review: by superseding, merging or dismissing."""

from collections.abc import Callable, Sequence
from typing import Literal

from pydantic import Field

from base.errors import Changed, Conflict, InvalidArgument, NotFound
from dismissals.dismissing import dismiss
from documents.lookup import get_document
from documents.merging import merge_documents
from ledger.undoing import newest_item
from operations.core.arguments import Arguments
from operations.core.fields import Label, ProjectName, Seal
from operations.core.operation import operation
from operations.core.replies import Omittable, Reply
from operations.review.differences import differing_lines
from operations.review.findings import (
    Broken,
    Conflicting,
    Duplicate,
    Finding,
    documents_of,
    find_broken,
    find_conflicting,
    find_duplicates,
)
from operations.review.listing import shown_items
from operations.review.replacing import replace_statement
from operations.review.superseding import plan_superseding, supersede, supersede_by_new_note
from search.models import Shelf
from spaces.access import Access
from spaces.locking import writing

_FINDERS: dict[str, Callable[[Access, str], Sequence[Finding]]] = {
    "conflict": find_conflicting,
    "duplicate": find_duplicates,
    "broken-link": find_broken,
}


class SettleArguments(Arguments):
    id: Label = Field(description="From /api/review")
    action: Literal["supersede", "merge", "dismiss"]
    keep: Literal["earlier", "later"] | None = Field(
        None,
        description="The side that supersedes the other, or takes it in. The default is the later, except "
        "that a general note takes in a project's",
    )
    project: ProjectName = Field("", description="The one that the item was listed for")
    seal: Seal = ""


class SettleReply(Reply):
    action: str
    message: str
    path: Omittable[str] = Field(
        None, description="The note that now supersedes the other, took it in, or was edited"
    )
    change_id: int | None = Field(description="For /api/undo")


@operation(
    "settle",
    writes=True,
    folder_aware=True,
    project_aware=True,
    own_transactions=True,
    example={"id": "broken-link-0123456789abcdef01234567", "action": "dismiss"},
)
def settle(access: Access, arguments: SettleArguments) -> SettleReply:
    """Settle an item of the review, as one change that can be undone. `supersede` marks one side as outdated,
    or replaces just that statement if its section says more. `merge` makes one note of two duplicates, and
    `dismiss` leaves all as it is and stops listing it."""
    # Looking can take a while, so other writers wait for it only if one of them has just come between.
    as_of, finding = newest_item(access), _find(access, arguments)
    with writing(access.space):
        if newest_item(access) != as_of:
            finding = _find(access, arguments)
        _check_seal(access, finding, arguments.seal)
        warnings = _merge_warnings(access, finding) if arguments.action == "merge" else []
        path, message = _carry_out(access, finding, arguments)
    return SettleReply(
        action=arguments.action, message=message, path=path, change_id=access.change.id, warnings=warnings
    )


def _find(access: Access, arguments: SettleArguments) -> Finding:
    finder = _FINDERS.get(arguments.id.rpartition("-")[0])
    for finding in finder(access, arguments.project) if finder else []:
        if finding.id == arguments.id:
            return finding
    raise NotFound(
        "That item is not in the review, so nothing was changed. It may have been settled already, or its "
        "notes may have changed."
    )


def _check_seal(access: Access, finding: Finding, seal: str) -> None:
    if seal and [item.seal for item in shown_items(access, [finding])] != [seal]:
        raise Changed("Nothing was done, because that item has changed since it was shown. Look again.")


def _merge_warnings(access: Access, finding: Finding) -> list[str]:
    if not isinstance(finding, Duplicate):
        return []
    earlier, later = (get_document(access, side.path) for side in (finding.earlier, finding.later))
    if not (pairs := differing_lines(earlier.content, later.content)):
        return []
    named = "; ".join(f"“{old}” ({earlier.path}) and “{new}” ({later.path})" for old, new in pairs)
    return [f"The merged note has both versions of what differed. Edit it to keep the true one: {named}."]


def _carry_out(access: Access, finding: Finding, arguments: SettleArguments) -> tuple[str | None, str]:
    """Return the path of the note that stays, and a sentence that says what was done."""
    if arguments.action == "dismiss":
        return None, _dismiss(access, finding)
    if isinstance(finding, Broken):
        raise InvalidArgument("A broken link can only be dismissed. To mend it, edit it or write its note.")
    if isinstance(finding, Duplicate):
        return _settle_duplicate(access, finding, arguments)
    if arguments.action == "merge":
        raise InvalidArgument(
            "Only duplicates can be merged. Supersede one side of a conflict, or dismiss it."
        )
    return _settle_conflict(access, finding, arguments)


def _dismiss(access: Access, finding: Finding) -> str:
    dismissibles = finding.dismissibles()
    permitted = [one for one in dismissibles if access.may_write_in(one.project)]
    if not permitted:
        access.require_write_in(dismissibles[0].project)
    dismiss(access, permitted)
    if len(permitted) < len(dismissibles):
        return f"Dismissed for the notes of {access.project}. The links in general notes stay in the review."
    return "Dismissed. No note was changed."


def _settle_duplicate(access: Access, pair: Duplicate, arguments: SettleArguments) -> tuple[str, str]:
    # Merging a general note into a project's would take it away from every other project.
    usual = "earlier" if pair.later.project and not pair.earlier.project else "later"
    kept, other = pair.later.path, pair.earlier.path
    if (arguments.keep or usual) == "earlier":
        kept, other = other, kept
    if arguments.action == "supersede":
        supersede(access, path=kept, target=other)
        return kept, f"{kept} now supersedes {other}."
    merge_documents(access, kept=get_document(access, kept), other=get_document(access, other))
    return kept, f"Merged {other} into {kept}."


def _settle_conflict(access: Access, pair: Conflicting, arguments: SettleArguments) -> tuple[str, str]:
    kept, outdated = (pair.earlier, pair.later) if arguments.keep == "earlier" else (pair.later, pair.earlier)
    plan = plan_superseding(access, documents_of(access, [pair]), kept=kept, outdated=outdated)
    if plan.span:
        replace_statement(access, kept=kept, outdated=outdated, span=plan.span)
        return outdated.path, (
            f"Replaced “{outdated.snippet}” in {outdated.path} with the statement from {kept.path}. "
            "The rest of the note is unchanged, and its history keeps the old text."
        )
    if not plan.target:
        advice = (
            "Dismiss the pair" if outdated.shelf == Shelf.ENTRIES else "Edit the text, or dismiss the pair"
        )
        raise Conflict(f"Nothing was superseded. {plan.refusal} {advice}.", path=outdated.path)
    if plan.needs_note:
        path = supersede_by_new_note(access, kept=kept, outdated=outdated, target=plan.target)
        return path, f"The new note {path} repeats the statement, and supersedes {plan.target}."
    supersede(access, path=kept.path, target=plan.target)
    return kept.path, f"{kept.path} now supersedes {plan.target}."
