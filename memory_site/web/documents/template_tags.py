"""The template tags and filters that know about documents."""

from typing import Any

from django.template import Context, Library

from base.paths import ROOT, folder_of, join, name_of
from documents.attributes import without_markup
from memory_site.web.rendering import highlighted
from memory_site.web.rendering.html_tags import without_tags
from operations.documents.navigation import tree
from operations.projects.listing import list_project_names

register = Library()
register.filter("name", name_of)
register.filter(highlighted)
register.filter(without_tags)

_ACTION_ICONS = {
    "created": "plus",
    "moved": "folder",
    "deleted": "trash",
    "purged": "close",
    "restored": "undo",
    "undo": "undo",
    "imported": "plus",
    "added": "chat",
    "captured": "chat",
    "project": "folder",
}


@register.simple_tag(takes_context=True)
def folder_tree(context: Context) -> Any:
    """Give the sidebar's tree, opened down to `here`, which is the path that the page is about."""
    return context["visit"].look_up(tree, towards=context.get("here")).branch


@register.simple_tag(takes_context=True)
def project_names(context: Context, chosen: str) -> list[str]:
    """Give the choices of a project filter. The chosen name is among them even if that project has gone."""
    names = set(context["visit"].look_up(list_project_names).names)
    return sorted(names | {chosen} if chosen else names)


@register.simple_tag(takes_context=True)
def new_document_url(context: Context) -> str:
    return str(context["visit"].url("new", path=join(folder_of(context.get("here") or ROOT), "")))


@register.filter
def folder_url(folder: str, visit: Any) -> str:
    return str(visit.url("documents") if folder == ROOT else visit.url("folder", folder))


@register.filter
def folders_above(path: str) -> list[str]:
    segments = path.split("/")
    return ["/".join(segments[:end]) for end in range(2, len(segments))]


@register.filter
def action_icon(action: str) -> str:
    return _ACTION_ICONS.get(action.rpartition(" ")[2], "edit")


@register.filter
def plain(text: str) -> str:
    return without_markup(text)
