"""Creating and listing spaces, and choosing the members of one."""

from datetime import datetime

from django.db import transaction
from pydantic import AliasPath, Field

from base.errors import InvalidArgument
from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from spaces import tenancy
from spaces.access import Access
from spaces.grants import end_grants, list_grants
from spaces.locking import writing
from spaces.models import Member
from spaces.passwords import hash_password
from spaces.users import create_user, find_user, get_user


class Named(Arguments):
    name: str


class SpaceReply(Reply):
    id: int
    name: str


@operation("create_space", only_for="manager", example={"name": "shop"})
def create_space(access: Access, arguments: Named) -> SpaceReply:
    """Create an empty space."""
    return SpaceReply.model_validate(tenancy.create_space(arguments.name))


class SpacesReply(Reply):
    names: list[str]


@operation("list_spaces", only_for="manager")
def list_spaces(access: Access, arguments: Arguments) -> SpacesReply:
    """List every space but the demo's, oldest first."""
    return SpacesReply(names=[space.name for space in tenancy.list_spaces()])


class MemberSummary(Part):
    name: str = Field(validation_alias=AliasPath("user", "username"))
    role: str
    last_login: datetime | None = Field(validation_alias=AliasPath("user", "last_login"))


class MembersReply(Reply):
    members: list[MemberSummary]


@operation("list_members", only_for="manager")
def list_members(access: Access, arguments: Arguments) -> MembersReply:
    """List the space's members by name. The owner is not among them."""
    members = Member.objects.filter(space=access.space).select_related("user").order_by("user__username")
    return MembersReply(members=list(map(MemberSummary.model_validate, members)))


class SetMemberArguments(Named):
    role: str
    password: str = ""


class MemberReply(Reply):
    member: MemberSummary


@operation("set_member", only_for="manager", example={"name": "editor", "role": "writer"})
def set_member(access: Access, arguments: SetMemberArguments) -> MemberReply:
    """Make a user a reader or a writer of the space. A new user needs a password; a known one has theirs."""
    name, role, password = arguments.name, arguments.role, arguments.password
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
        member, _ = Member.objects.update_or_create(space=access.space, user=user, defaults={"role": role})
    return MemberReply(member=MemberSummary.model_validate(member))


@operation("remove_member", only_for="manager", example={"name": "editor"})
def remove_member(access: Access, arguments: Named) -> Reply:
    """Take a user out of the space, and disconnect the apps that they connected to it."""
    with writing(access.space):
        user = get_user(arguments.name)
        end_grants(list_grants(access.space).filter(user=user))
        Member.objects.filter(space=access.space, user=user).delete()
        if not user.is_superuser and not user.memberships.exists():
            user.delete()  # They have no space left. What they wrote keeps their name.
    return Reply()
