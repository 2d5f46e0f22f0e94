"""The apps that people have connected with OAuth. A member manages their own, and the owner everyone's."""

from datetime import datetime

from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from spaces.access import Access, role_in
from spaces.grants import SecretKind, grants_managed_by, revoke_grant
from spaces.models import Grant, Member


class ConnectedApp(Part):
    name: str
    allowed_by: str
    destination: str
    resource: str  # The only address at which its tokens are taken.
    read_only: bool  # Also when it was allowed to write, and its user can no longer.
    user_has_access: bool
    has_tokens: bool  # False until the app has redeemed its code.
    created_at: datetime
    last_used_at: datetime | None
    ends_at: datetime  # Unless it is used before then.


class AppsReply(Reply):
    apps: list[ConnectedApp]


@operation("list_apps", only_for="user")
def list_apps(access: Access, arguments: Arguments) -> AppsReply:
    """List the connected apps that the caller may disconnect, by name."""
    grants = grants_managed_by(access.require_user(), access.space)
    return AppsReply(apps=[_connected_app(access, grant) for grant in grants])


def _connected_app(access: Access, grant: Grant) -> ConnectedApp:
    role = role_in(access.space, grant.user)
    return ConnectedApp(
        name=grant.actor.name,
        allowed_by=grant.user.username,
        destination=grant.destination,
        resource=grant.resource,
        read_only=grant.read_only or role != Member.Role.WRITER,
        user_has_access=role is not None,
        has_tokens=grant.secrets.filter(kind=SecretKind.REFRESH).exists(),
        created_at=grant.created_at,
        last_used_at=grant.last_used_at,
        ends_at=grant.ends_at,
    )


class DisconnectArguments(Arguments):
    name: str


@operation("disconnect_app", only_for="user", example={"name": "oauth:Claude"})
def disconnect_app(access: Access, arguments: DisconnectArguments) -> Reply:
    """End an app's grant and its tokens. What it wrote stays."""
    revoke_grant(access.space, access.require_user(), name=arguments.name)
    return Reply()
