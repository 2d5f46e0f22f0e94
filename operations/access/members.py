"""The members of a space, and the accounts of the people who log in."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from pydantic import AliasPath, Field

from base.errors import Conflict, InvalidArgument, NotFound
from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from spaces.access import Access
from spaces.grants import end_grants, list_grants
from spaces.locking import writing
from spaces.models import Member, Space
from spaces.passwords import hash_password
from spaces.users import create_user, find_user, get_user


class UserName(Arguments):
    name: str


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


class RoleArguments(UserName):
    role: str


class AddMemberArguments(RoleArguments):
    password: str = ""


class MemberReply(Reply):
    member: MemberSummary


@operation(
    "add_member",
    only_for="manager",
    example={"name": "guest", "role": "reader", "password": "a first password"},
)
def add_member(access: Access, arguments: AddMemberArguments) -> MemberReply:
    """Add a user to the space as a reader or a writer. Only a new user needs a password."""
    name, role, password = arguments.name, _checked_role(arguments.role), arguments.password
    user = find_user(name)
    if user and user.is_superuser:
        raise InvalidArgument("The owner writes in every space already.")
    if user and password:
        raise InvalidArgument(f"{user.username} has a password already. Leave it blank to add them here.")
    if not (user or password):
        raise InvalidArgument(f"There is no user named {name!r} yet. Give a first password to add them.")
    password_hash = "" if user else hash_password(password)
    with writing(access.space):
        user = user or create_user(name, password_hash=password_hash)
        member, is_new = Member.objects.get_or_create(space=access.space, user=user, defaults={"role": role})
    if not is_new:
        raise Conflict(f"{user.username} is a {member.role} of {access.space.name} already.")
    return MemberReply(member=MemberSummary.model_validate(member))


@operation("change_role", only_for="manager", example={"name": "editor", "role": "writer"})
def change_role(access: Access, arguments: RoleArguments) -> MemberReply:
    """Change the role of someone who is a member. It never lets anyone in."""
    role = _checked_role(arguments.role)
    with writing(access.space):
        member = _get_member(access.space, arguments.name)
        member.role = role
        member.save(update_fields=["role"])
    return MemberReply(member=MemberSummary.model_validate(member))


@operation("remove_member", only_for="manager", example={"name": "editor"})
def remove_member(access: Access, arguments: UserName) -> Reply:
    """Take a user out of the space, and disconnect the apps that they connected to it. The account stays."""
    with writing(access.space):
        member = _get_member(access.space, arguments.name)
        end_grants(list_grants(access.space).filter(user=member.user))
        member.delete()
    return Reply()


class AccountSummary(Part):
    name: str
    last_login: datetime | None
    roles: dict[str, str]  # By the name of the space.


class AccountsReply(Reply):
    accounts: list[AccountSummary]


@operation("list_accounts", only_for="manager")
def list_accounts(access: Access, arguments: Arguments) -> AccountsReply:
    """List everyone but the owner by name, with their role in each of their spaces."""
    accounts = {
        user.pk: AccountSummary(name=user.username, last_login=user.last_login, roles={})
        for user in User.objects.filter(is_superuser=False).order_by("username")
    }
    for user, space, role in Member.objects.order_by("space_id").values_list("user", "space__name", "role"):
        if user in accounts:
            accounts[user].roles[space] = role
    return AccountsReply(accounts=list(accounts.values()))


@operation("delete_account", only_for="manager", example={"name": "editor"})
def delete_account(access: Access, arguments: UserName) -> Reply:
    """Delete a user with their roles, logins and apps in every space. What they wrote keeps their name."""
    user = get_user(arguments.name)
    if user.is_superuser:
        raise InvalidArgument("The owner's account cannot be deleted.")
    with transaction.atomic():
        for space in Space.objects.filter(actors__grants__user=user).distinct().order_by("pk"):
            with writing(space):
                end_grants(list_grants(space).filter(user=user))
        user.delete()
    return Reply()


def _checked_role(role: str) -> str:
    if role not in Member.Role.values:
        raise InvalidArgument("A member is a reader or a writer.")
    return role


def _get_member(space: Space, name: str) -> Member:
    user = find_user(name)
    if user and (member := user.memberships.filter(space=space).first()):
        return member
    raise NotFound(f"{name!r} is not a member of {space.name}, so nothing was changed.")
