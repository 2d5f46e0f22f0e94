"""Follows a renamed project in a call's arguments, since an agent may have learned its name long before."""

from base.errors import Conflict
from base.projects import ALL_PROJECTS, project_folder, project_of
from operations.core.arguments import CURRENT_NAME_ONLY, Arguments, parameters_of
from projects.naming import current_name
from spaces.access import Access


def follow_renamed_project(access: Access, arguments: Arguments, *, writes: bool) -> list[str]:
    """Put a project's current name into the `project` argument, and return warnings that tell the caller.

    A path is only warned of, because it says exactly where to write. A limited token stays with its name.
    """
    if not access.sees_whole_space:
        return []
    warnings = []
    named = getattr(arguments, "project", "")
    if named not in ("", ALL_PROJECTS) and (name := current_name(access, named)) != named:
        if CURRENT_NAME_ONLY in parameters_of(type(arguments))["project"].marks:
            raise Conflict(
                f"The project {named} is now called {name}, which may hold more than {named} did. "
                f"Nothing was changed. If you mean all of {name}, choose it by that name."
            )
        vars(arguments)["project"] = name
        warnings.append(f"The project {named} is now called {name}. Pass that name from now on.")
    target = (getattr(arguments, "to", None) or getattr(arguments, "path", None) or "") if writes else ""
    if (named := project_of(target)) and (name := current_name(access, named)) != named:
        warnings.append(f"The project {named} is now called {name}. Write under {project_folder(name)}/.")
    return warnings
