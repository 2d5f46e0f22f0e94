"""Naming the project that a remote or a folder belongs to."""

from typing import Annotated

from pydantic import Field, StringConstraints

from base.checkouts import FolderIdentity
from base.errors import InvalidArgument
from base.remotes import MAX_ADDRESS_CHARACTERS, clean_remote, portable_path
from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Reply
from projects.naming import name_project
from spaces.access import Access

Address = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_ADDRESS_CHARACTERS)]


class IdentityArguments(Arguments):
    remote: Address = Field("", description="The git remote's address. A login in it is dropped")
    folder: Address = Field("", description="The absolute path of the main checkout, or of a plain folder")
    cloned_at: int = Field(
        0, ge=0, le=10**12, description="When that checkout was cloned, in Unix seconds. 0 if it never was"
    )
    name: Address = Field("", description="In place of the rest: a name, which is followed through merges")

    def identity(self) -> FolderIdentity:
        return FolderIdentity(
            self.name, clean_remote(self.remote), portable_path(self.folder), self.cloned_at
        )


def project_of_call(access: Access, project: str, checkout: IdentityArguments | None) -> str:
    """Choose a call's project: the one that it names, else that of the caller's folder, else the default."""
    if project or access.project or not (checkout and (checkout.name or checkout.remote or checkout.folder)):
        return access.chosen_project(project)
    return name_project(access, checkout.identity())


class NameReply(Reply):
    name: str


@operation("name_project", project_aware=True, example={"remote": "git@github.com:acme/storefront.git"})
def name(access: Access, arguments: IdentityArguments) -> NameReply:
    """The name of a repository's or a folder's project. The name is remembered, unless the token is
    read-only. A project token always gets its own project."""
    identity = arguments.identity()
    if not (identity.name or identity.remote or identity.folder):
        raise InvalidArgument(
            "Give `remote`, such as git@github.com:acme/shop.git, or `folder`, such as /home/me/shop."
        )
    return NameReply(name=access.project or name_project(access, identity))
