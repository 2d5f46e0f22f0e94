"""The apps that people have connected with OAuth. A member manages their own, and the owner everyone's."""

from datetime import datetime

from pydantic import AliasPath, Field

from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from spaces.access import Access
from spaces.grants import grants_managed_by, revoke_grant


class ConnectedApp(Part):
    name: str = Field(validation_alias=AliasPath("actor", "name"))
    allowed_by: str = Field(validation_alias=AliasPath("user", "username"))
    destination: str
    read_only: bool
    created_at: datetime
    last_used_at: datetime | None


class AppsReply(Reply):
    apps: list[ConnectedApp]


@operation("list_apps", only_for="user")
def list_apps(access: Access, arguments: Arguments) -> AppsReply:
    """List the connected apps that the caller may disconnect, by name."""
    grants = grants_managed_by(access.require_user(), access.space)
    return AppsReply(apps=list(map(ConnectedApp.model_validate, grants)))


class DisconnectArguments(Arguments):
    name: str


@operation("disconnect_app", only_for="user", example={"name": "oauth:Claude"})
def disconnect_app(access: Access, arguments: DisconnectArguments) -> Reply:
    """End an app's grant and its tokens. What it wrote stays."""
    revoke_grant(access.space, access.require_user(), name=arguments.name)
    return Reply()
