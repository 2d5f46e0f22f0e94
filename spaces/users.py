"""Finds and creates the users who log in. The owner is Django's superuser, and there is exactly one."""

import re
import unicodedata

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from base.errors import Conflict, InvalidArgument, NotFound

OWNER_NAME = "owner"


def get_owner() -> User:
    """Get the owner, who is created on first use without a usable password."""
    if owner := User.objects.filter(is_superuser=True).order_by("pk").first():
        return owner
    defaults = {"is_superuser": True, "is_staff": True, "password": make_password(None)}
    return User.objects.get_or_create(username=OWNER_NAME, defaults=defaults)[0]


def find_user(name: str) -> User | None:
    return User.objects.filter(username=user_key(name)).first() if name.isprintable() else None


def get_user(name: str) -> User:
    if user := get_owner() if user_key(name) == OWNER_NAME else find_user(name):
        return user
    raise NotFound(f"There is no user named {name!r}. The owner adds users under Settings.")


def create_user(name: str, *, password_hash: str) -> User:
    name = user_key(name)
    if not re.fullmatch(r"\w[\w.@+-]{0,63}", name):
        raise InvalidArgument("A user's name has up to 64 letters, digits and . @ + - _, without spaces.")
    get_owner()
    user, created = User.objects.get_or_create(username=name, defaults={"password": password_hash})
    if not created:
        raise Conflict(f"A user named {name} exists already.")
    return user


def owner_is_alone() -> bool:
    return not User.objects.filter(is_superuser=False).exists()


def user_key(name: str) -> str:
    """Normalise a user's name for storing, so that two users never share the name of an actor."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).strip()
