"""An attachment's bytes."""

from django.http import HttpResponseBase

from memory_site.server.downloads import attachment_response
from memory_site.web.frame.visits import Visit, page
from operations.attachments import reading


@page()
def file(visit: Visit, path: str) -> HttpResponseBase:
    found = visit.run(reading.read, path=path, version=visit.request.GET.get("version"))
    return attachment_response(visit.request, found)
