"""Shows on a document's page what supersedes its sections, and what it supersedes."""

from urllib.parse import quote

from django.template.loader import render_to_string

from memory_site.web.frame.visits import Visit
from memory_site.web.rendering.links import anchor_of
from operations.documents.reading import ReadReply


def section_notices(visit: Visit, reply: ReadReply) -> dict[int, str]:
    """Write the notice for each superseded section, by the place of its heading in the content."""
    context = {"visit": visit, "here": reply.path, "what": "section"}
    return {
        section.start: render_to_string(
            "documents/superseded.html", context | {"successor": section.superseded_by}
        )
        for section in reply.superseded_sections or []
    }


def superseded_links(visit: Visit, reply: ReadReply) -> list[tuple[str, str]]:
    """Give the name and the address of each text that a document supersedes."""
    return [
        (
            " › ".join(filter(None, [path, heading])),
            visit.path_url(path) + (heading and "#" + quote(anchor_of(heading.rpartition("#")[2]))),
        )
        for path, heading in reply.superseded_places
    ]
