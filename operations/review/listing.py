"""The review: a list of what is worth tidying."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import Field

from base.paths import ROOT
from base.text import one_line
from dismissals.dismissing import digest_of
from documents.links.broken import Cause
from documents.markdown.combining import additions
from documents.models import Document
from operations.core.arguments import Arguments
from operations.core.fields import Count, ProjectName
from operations.core.operation import operation
from operations.core.paging import ListLimit, page_slice
from operations.core.replies import Omittable, Part, Reply
from operations.facts.authors import with_authors
from operations.review.differences import differing_lines
from operations.review.findings import (
    Broken,
    Conflicting,
    Finding,
    Kind,
    documents_of,
    find_broken,
    find_conflicting,
    find_duplicates,
)
from operations.review.superseding import plan_superseding
from operations.search_results import with_session_titles
from search.querying.hits import Hit
from search.querying.snippets import SNIPPET_CHARACTERS
from spaces.access import Access

SHOWN_LINKS = 20
_SHOWN_ADDITIONS = 5
_CAUSES = {Cause.DELETED: "deleted", Cause.WRONG_PATH: "wrong-path", Cause.UNWRITTEN: "unwritten"}


class Side(Part):
    title: str
    updated_at: datetime
    actor: str = Field(description="Who wrote the statement, or who changed a duplicate last")
    heading: Omittable[str] = None
    turn: Omittable[int] = None
    supersedes: Omittable[str] = Field(
        None, description="What `supersede` would mark if this side is kept. Left out where it marks nothing"
    )
    replaces: Omittable[bool] = Field(None, description="Whether `supersede` would edit the other statement")
    refusal: Omittable[str] = Field(None, description="Why `supersede` cannot keep this side")
    needs_note: Omittable[bool] = Field(None, description="Whether `supersede` would copy it to a new note")
    adds: Omittable[list[str]] = Field(
        None, description="The first lines of a duplicate that the other lacks"
    )
    adds_count: Omittable[int] = None


class ReviewItem(Part):
    id: str
    kind: Kind
    seal: str = Field("", description="Changes whenever the item or one of its two notes does")
    paths: list[str] = Field(description="The earlier and the later, or the notes that hold a broken link")
    snippets: list[str] = Field(description="One for each path")
    sides: list[Side] = Field(
        [], description="One for each path of a pair", exclude_if=lambda sides: not sides
    )
    differences: Omittable[list[list[str]]] = Field(
        None, description="Lines of duplicates that differ, each as the earlier and the later has it"
    )
    target: Omittable[str] = Field(None, description="What a broken link misses")
    cause: Omittable[str] = Field(None, description="Why: `deleted`, `wrong-path` or `unwritten`")
    path_count: Omittable[int] = Field(None, description="With those that `paths` has no room for")


class ReviewArguments(Arguments):
    project: ProjectName = ""
    kind: Kind | None = None
    limit: ListLimit = 50
    offset: Count = 0


class ReviewReply(Reply):
    items: list[ReviewItem]
    total: int
    counts: dict[Kind, int] = Field(description="Of each kind, whichever `kind` was asked for")


@operation("review", folder_aware=True, project_aware=True)
def review(access: Access, arguments: ReviewArguments) -> ReviewReply:
    """What is worth tidying, the most useful first: statements that seem to conflict, notes that say nearly
    the same, and links that lead nowhere."""
    conflicts = find_conflicting(access, arguments.project)
    # Two notes that differ in one fact are alike too, but merging them would keep both versions of it.
    opposed = {frozenset((pair.earlier.path, pair.later.path)) for pair in conflicts}
    duplicates = find_duplicates(access, arguments.project)
    by_kind: dict[Kind, list[Finding]] = {
        "conflict": [*conflicts],
        "duplicate": [pair for pair in duplicates if {pair.earlier.path, pair.later.path} not in opposed],
        "broken-link": [*find_broken(access, arguments.project)],
    }
    findings = [one for kind, own in by_kind.items() if arguments.kind in (None, kind) for one in own]
    page = findings[page_slice(arguments)]
    return ReviewReply(
        items=shown_items(access, page),
        total=len(findings),
        counts={kind: len(own) for kind, own in by_kind.items()},
    )


def shown_items(access: Access, findings: Sequence[Finding]) -> list[ReviewItem]:
    documents = documents_of(access, findings)
    hits = [hit for one in findings if isinstance(one, Conflicting) for hit in (one.earlier, one.later)]
    sides = iter(with_authors(hits, documents))
    credited = (
        Conflicting(next(sides), next(sides)) if isinstance(one, Conflicting) else one for one in findings
    )
    return [item for one in credited if (item := _sealed_item(access, one, documents))]


def _sealed_item(access: Access, finding: Finding, documents: dict[int, Document]) -> ReviewItem | None:
    """Describe a finding, with a seal over all that it shows and all that settling it would act on."""
    if item := _item(access, finding, documents):
        sides = [] if isinstance(finding, Broken) else [finding.earlier, finding.later]
        notes = [documents.get(side.ref) for side in sides if side.path.startswith(ROOT)]
        item.seal = digest_of(
            item.model_dump_json(),
            *(note.version for note in notes if note),
            *(one.digest for one in finding.dismissibles()),
        )
    return item


def _item(access: Access, finding: Finding, documents: dict[int, Document]) -> ReviewItem | None:
    if isinstance(finding, Conflicting):
        return _conflict(access, finding, documents)
    if isinstance(finding, Broken):
        return _broken_link(finding)
    earlier, later = documents.get(finding.earlier.ref), documents.get(finding.later.ref)
    if not (earlier and later):  # One has just been purged.
        return None
    return ReviewItem(
        id=finding.id,
        kind="duplicate",
        paths=[earlier.path, later.path],
        snippets=[earlier.excerpt, later.excerpt],
        sides=[_note_side(earlier, later), _note_side(later, earlier)],
        differences=[list(pair) for pair in differing_lines(earlier.content, later.content)] or None,
    )


def _conflict(access: Access, finding: Conflicting, documents: dict[int, Document]) -> ReviewItem:
    earlier, later = with_session_titles(access, [finding.earlier, finding.later])
    return ReviewItem(
        id=finding.id,
        kind="conflict",
        paths=[earlier.path, later.path],
        snippets=[earlier.snippet, later.snippet],
        sides=[_statement_side(access, documents, *pair) for pair in ((earlier, later), (later, earlier))],
    )


def _statement_side(access: Access, documents: dict[int, Document], hit: Hit, other: Hit) -> Side:
    plan = plan_superseding(access, documents, kept=hit, outdated=other)
    return Side(
        title=hit.title,
        updated_at=hit.written_at,
        actor=hit.actor,
        heading=hit.heading if hit.heading not in ("", hit.title) else None,
        turn=hit.turn,
        supersedes=plan.target,
        needs_note=plan.needs_note,
        replaces=True if plan.span else None,
        refusal=plan.refusal,
    )


def _note_side(note: Document, other: Document) -> Side:
    added = additions(other.content, note.content)
    return Side(
        title=note.title,
        updated_at=note.updated_at,
        actor=note.updated_by,
        supersedes=other.path,
        adds=[one_line(piece, SNIPPET_CHARACTERS) for piece in added[:_SHOWN_ADDITIONS]],
        adds_count=len(added),
    )


def _broken_link(finding: Broken) -> ReviewItem:
    links = finding.missing.links
    return ReviewItem(
        id=finding.id,
        kind="broken-link",
        paths=[link.path for link in links[:SHOWN_LINKS]],
        snippets=[link.sentence for link in links[:SHOWN_LINKS]],
        target=finding.missing.name,
        cause=_CAUSES[finding.missing.cause],
        path_count=len(links),
    )
