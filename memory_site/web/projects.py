"""The list of projects, the page of each, renaming and merging, and the home page's panel of tasks."""

from django.http import HttpResponse

from base.projects import clean_project, project_folder
from memory_site.web.frame.forms import Pager, text_in
from memory_site.web.frame.notices import announce
from memory_site.web.frame.visits import POST, Visit, page
from operations.briefing.context import context
from operations.documents.listing import list_documents
from operations.documents.task import list_tasks
from operations.journal.log import list_log
from operations.projects import merging
from operations.projects.listing import ListedProject, list_project_names, list_projects
from operations.sessions.conversations import list_sessions

SHOWN_WORK = 5
SHOWN_SESSIONS = 5
SHOWN_NOTES = 10
SHOWN_TASKS = 6


@page()
def projects(visit: Visit) -> HttpResponse:
    return _list(visit, visit.run(list_projects).projects)


@page()
def project(visit: Visit, name: str) -> HttpResponse:
    name, every = clean_project(name), visit.run(list_projects).projects
    if not (found := next((one for one in every if one.name == name), None)):
        problem = f"There is no project {name}. It may have been renamed or merged."
        return _list(visit, every, status=404, problem=problem)
    folder = project_folder(name)
    fields = ["title", "snippet", "tags", "updatedAt", "updatedBy"]
    return visit.render(
        "projects/project.html",
        project=found,
        folder=folder,
        here=f"{folder}/…",
        others=[one.name for one in every if one is not found],
        tasks=visit.look_up(list_tasks, project=name).tasks,
        work=visit.look_up(list_log, project=name, limit=SHOWN_WORK).entries,
        sessions=visit.look_up(list_sessions, project=name, general=False, limit=SHOWN_SESSIONS),
        notes=visit.look_up(
            list_documents, folder=folder, recursive=True, sort="updatedAt", fields=fields, limit=SHOWN_NOTES
        ),
        briefing=visit.look_up(context, project=name, query=name),  # As the start hook asks.
    )


@page(methods=POST, writes=True)
def merge(visit: Visit, name: str) -> HttpResponse:
    existing = visit.look_up(list_project_names).names
    reply = visit.run(merging.merge, old=name, new=visit.request.POST.get("to", ""))
    done = "Merged {} into {}." if reply.name in existing else "Renamed {} to {}."
    announce(visit, done.format(name, reply.name), reply=reply, after_undo=visit.url("projects"))
    return visit.redirect("project", reply.name)


@page()
def task_panel(visit: Visit) -> HttpResponse:
    """Show the newest task in full, and after it the others that are not completed."""
    tasks = visit.run(list_tasks, project=text_in(visit, "project")).tasks
    tasks[1:] = [task for task in tasks[1:] if task.status != "COMPLETED"]
    return visit.render("projects/task_panel.html", tasks=tasks[:SHOWN_TASKS], more=tasks[SHOWN_TASKS:])


def _list(visit: Visit, every: list[ListedProject], *, status: int = 200, problem: str = "") -> HttpResponse:
    pager = Pager.of(visit)
    latest = sorted(every, key=lambda one: one.updated_at, reverse=True)[pager.offset : pager.end]
    tasks = {task.project: task for task in visit.look_up(list_tasks).tasks}
    return visit.render(
        "projects/list.html",
        status=status,
        problem=problem,
        projects=[(one, tasks.get(one.name)) for one in latest],
        total=len(every),
        pager=pager,
    )
