"""Names projects, and says which project a path belongs to. What belongs to no project is *general*."""

from base.errors import InvalidArgument, InvalidPath
from base.limits import MAX_PROJECT_CHARACTERS
from base.paths import clean_folder, fold, join

PROJECTS_FOLDER = "/projects"
ALL_PROJECTS = "*"
AUTO = "auto"  # As a command's `--project`, it stands for the project of the folder.
PREFERENCES = "/preferences"  # A note or a folder. A project has its own, under the same name in its folder.


def project_of(path: str) -> str:
    """Name the project in whose folder a document's path lies, or return a blank for what is general."""
    folder, *rest = fold(path).removeprefix("/").split("/", 2)
    return rest[0] if len(rest) == 2 and f"/{folder}" == PROJECTS_FOLDER else ""


def project_at(folder: str) -> str:
    """Return the name of the project whose own folder this is, or "" for any other folder."""
    return project_of(f"{folder}/-") if folder.count("/") == 2 else ""


def project_folder(name: str) -> str:
    return join(PROJECTS_FOLDER, name)


def clean_project(name: str) -> str:
    """Put a project's name in lower case, and refuse one that cannot be a folder in /projects."""
    name = fold(name.strip())
    if len(name) > MAX_PROJECT_CHARACTERS:
        raise InvalidArgument(
            f"A project's name may have {MAX_PROJECT_CHARACTERS} characters; this one has {len(name):,}."
        )
    refusal = InvalidArgument(f"{name!a} cannot name a project. Give one folder's name, such as my-app.")
    if name in ("", ALL_PROJECTS) or "/" in name:
        raise refusal
    try:
        clean_folder(name)
    except InvalidPath:
        raise refusal from None
    return name


def clean_project_choice(text: str) -> str:
    """Clean what a caller gives as `project`: a name, `*` for all projects, or a blank for no choice."""
    return text.strip() if text.strip() in ("", ALL_PROJECTS) else clean_project(text)
