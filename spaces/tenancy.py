"""Creates, finds and lists spaces. The default space is created on first use."""

import re

from django.contrib.auth.models import User

from base.errors import Conflict, InvalidArgument, NotFound
from spaces.models import Space

DEFAULT_SPACE = "default"


def create_space(name: str) -> Space:
    if not re.fullmatch(r"[^\W_][\w.-]{0,63}", name):
        raise InvalidArgument(
            "A space's name has up to 64 letters, digits, dots, hyphens and underscores, "
            "and starts with a letter or a digit."
        )
    _default_space()
    space, created = Space.objects.get_or_create(name=name)
    if not created:
        raise Conflict(f"The space {name} exists already.")
    return space


def get_space(name: str = DEFAULT_SPACE) -> Space:
    if name == DEFAULT_SPACE:
        return _default_space()
    if name.isprintable() and (space := Space.objects.filter(name=name, is_demo=False).first()):
        return space
    raise NotFound(f"There is no space {name!r}. Make it with `memory space create`.")


def list_spaces() -> list[Space]:
    _default_space()
    return list(Space.objects.filter(is_demo=False).order_by("pk"))


def spaces_of(user: User) -> list[Space]:
    if user.is_superuser:
        return list_spaces()
    return list(Space.objects.filter(members__user=user, is_demo=False).order_by("pk"))


def _default_space() -> Space:
    return Space.objects.get_or_create(name=DEFAULT_SPACE)[0]
