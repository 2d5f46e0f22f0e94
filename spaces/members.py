"""Lists, adds and removes the members of a space, who are its readers and writers."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from base.errors import InvalidArgument
from spaces.grants import end_grants, list_grants
from spaces.locking import writing
from spaces.models import Member, Space
from spaces.passwords import hash_password
from spaces.tenancy import list_spaces
from spaces.users import create_user, find_user, get_user


def spaces_of(user: User) -> list[Space]:
    if user.is_superuser:
        return list_spaces()
    return list(Space.objects.filter(members__user=user, is_demo=False).order_by("pk"))


def list_members(space: Space) -> QuerySet[Member]:
    return Member.objects.filter(space=space).select_related("user").order_by("user__username")


def set_member(space: Space, *, name: str, role: str, password: str = "") -> Member:
    """Give a user a role in a space. A new user needs a password; a known one keeps theirs."""
    if role not in Member.Role.values:
        raise InvalidArgument("A member is a reader or a writer.")
    user = find_user(name)
    if user and user.is_superuser:
        raise InvalidArgument("The owner writes in every space already.")
    if user and password:
        raise InvalidArgument(f"{user.username} has a password already. Leave it blank to add them here.")
    password_hash = "" if user else hash_password(password)
    with transaction.atomic():
        user = user or create_user(name, password_hash=password_hash)
        return Member.objects.update_or_create(space=space, user=user, defaults={"role": role})[0]


def remove_member(space: Space, *, name: str) -> None:
    """Remove a user from a space, and delete one who has no space left. What they wrote keeps their name."""
    with writing(space):
        user = get_user(name)
        end_grants(list_grants(space).filter(user=user))
        Member.objects.filter(space=space, user=user).delete()
        if not user.is_superuser and not user.memberships.exists():
            user.delete()
