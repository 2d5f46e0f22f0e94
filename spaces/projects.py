"""Narrows a query to one project and what is general."""

from django.db.models import Q


def in_project_or_general(project: str, field: str = "project") -> Q:
    """Build the condition for reading with a project. With a blank project, every row passes."""
    return Q(**{f"{field}__in": [project, ""]}) if project else Q()
