"""Creating and listing spaces, and choosing the members of one."""

from datetime import datetime

from pydantic import AliasPath, Field

from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from spaces import members, tenancy
from spaces.access import Access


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
    return MembersReply(members=list(map(MemberSummary.model_validate, members.list_members(access.space))))


class SetMemberArguments(Named):
    role: str
    password: str = ""


class MemberReply(Reply):
    member: MemberSummary


@operation("set_member", only_for="manager", example={"name": "editor", "role": "writer"})
def set_member(access: Access, arguments: SetMemberArguments) -> MemberReply:
    """Make a user a reader or a writer of the space. A new user needs a password; a known one has theirs."""
    member = members.set_member(access.space, **dict(arguments))
    return MemberReply(member=MemberSummary.model_validate(member))


@operation("remove_member", only_for="manager", example={"name": "editor"})
def remove_member(access: Access, arguments: Named) -> Reply:
    """Take a user out of the space, and disconnect the apps that they connected to it."""
    members.remove_member(access.space, name=arguments.name)
    return Reply()
