"""Creating, listing and revoking the tokens of a space's agents."""

from datetime import datetime

from pydantic import AliasPath, Field

from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Part, Reply
from spaces import tokens
from spaces.access import Access


class TokenName(Arguments):
    name: str


class CreateTokenArguments(TokenName):
    read_only: bool = False
    folder: str = ""
    project: str = ""
    allow_purge: bool = False


class NewToken(Reply):
    secret: str


@operation("create_token", only_for="manager", example={"name": "nightly-review", "readOnly": True})
def create_token(access: Access, arguments: CreateTokenArguments) -> NewToken:
    """Create a token. Its secret is stored nowhere, so this reply is the only time that it is shown."""
    return NewToken(secret=tokens.create_token(access.space, **dict(arguments)))


class TokenSummary(Part):
    id: int
    name: str = Field(validation_alias=AliasPath("actor", "name"))
    rights: str
    created_at: datetime
    last_used_at: datetime | None


class TokensReply(Reply):
    tokens: list[TokenSummary]


@operation("list_tokens", only_for="manager")
def list_tokens(access: Access, arguments: Arguments) -> TokensReply:
    """List the tokens that have not been revoked, by name."""
    return TokensReply(tokens=list(map(TokenSummary.model_validate, tokens.list_tokens(access.space))))


class RevokeTokenArguments(TokenName):
    id: int | None = None  # From a list of tokens, so that a later one of the same name is not revoked.


@operation("revoke_token", only_for="manager", example={"name": "cursor"})
def revoke_token(access: Access, arguments: RevokeTokenArguments) -> Reply:
    """End a token for good. What it wrote stays."""
    tokens.revoke_token(access.space, name=arguments.name, token_id=arguments.id)
    return Reply()
