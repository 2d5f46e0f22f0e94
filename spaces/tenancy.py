"""Creates, renames, finds and lists spaces. The default space is created on first use."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User

from base.errors import Conflict, InvalidArgument, NotFound
from base.paths import fold
from spaces.locking import reload_space, writing
from spaces.models import Space

DEFAULT_SPACE = "default"


def create_space(name: str) -> Space:
    with _claiming(name):
        return Space.objects.create(name=name)


def rename_space(space: Space, name: str) -> Space:
    """Give a space another name. Everything in it refers to its id, and so stays with it."""
    require_own_space(space, to_be="renamed")
    with _claiming(name, by=space):
        Space.objects.filter(pk=space.pk).update(name=name)
        return reload_space(space)


def require_own_space(space: Space, *, to_be: str) -> None:
    """Refuse the spaces that Memory finds by their names, and would silently make anew."""
    if space.is_demo:
        raise InvalidArgument(f"The demo cannot be {to_be}. MEMORY_DEMO=off hides it.")
    if space.name == DEFAULT_SPACE:
        raise InvalidArgument(
            f"The space {DEFAULT_SPACE} cannot be {to_be}, because MEMORY_API_KEY and every command "
            "without --space use it."
        )


def get_space(name: str = DEFAULT_SPACE) -> Space:
    if name == DEFAULT_SPACE:
        return _default_space()
    if name.isprintable() and (space := Space.objects.filter(name=name, is_demo=False).first()):
        return space
    raise NotFound(
        f"There is no space {name!r}. See `memory space list`, or make it with `memory space create`."
    )


def list_spaces() -> list[Space]:
    _default_space()
    return list(Space.objects.filter(is_demo=False).order_by("pk"))


def spaces_of(user: User) -> list[Space]:
    if user.is_superuser:
        return list_spaces()
    return list(Space.objects.filter(members__user=user, is_demo=False).order_by("pk"))


@contextmanager
def _claiming(name: str, *, by: Space | None = None) -> Iterator[None]:
    """Check that a name is valid and free in any case of its letters, and keep it so until the block ends.

    This is no constraint of the database, because earlier releases let names differ only in case.
    """
    if not re.fullmatch(r"[^\W_][\w.-]{0,63}", name):
        raise InvalidArgument(
            "A space's name has up to 64 letters, digits, dots, hyphens and underscores, "
            "and starts with a letter or a digit."
        )
    with writing(_default_space()):  # The one space that always exists serves as the lock on all names.
        for other in Space.objects.all():
            if other != by and fold(other.name) == fold(name):
                raise Conflict(f"The space {other.name} exists already.")
        yield


def _default_space() -> Space:
    return Space.objects.get_or_create(name=DEFAULT_SPACE)[0]
