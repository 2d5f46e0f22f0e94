"""The preview of what a prompt would recall, and why."""

from django.http import HttpResponse

from base.text import estimate_tokens
from memory_site.web.frame.forms import attempt, text_in
from memory_site.web.frame.visits import Visit, page
from operations.sessions import recall as operations

_MARKED_CHARACTERS = 300  # Of the prompt, which every link to a match carries.


@page()
def recall(visit: Visit) -> HttpResponse:
    prompt, project = text_in(visit, "prompt").replace("\r\n", "\n"), text_in(visit, "project")
    reply, problem = None, ""
    if prompt:
        reply, problem = attempt(visit.run, operations.recall, prompt=prompt, project=project, explain=True)
    return visit.render(
        "sessions/recall.html",
        status=400 if problem else 200,
        prompt=prompt,
        project=project,
        query=prompt[:_MARKED_CHARACTERS],
        reply=reply,
        tokens=estimate_tokens(reply.text) if reply else 0,
        problem=problem,
    )
