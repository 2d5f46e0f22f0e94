"""Changing one's own password, and setting anyone's. Hashing is slow, so no lock is held meanwhile."""

from django.contrib.auth.models import User

from base.errors import Unauthorized
from operations.core.arguments import Arguments
from operations.core.operation import operation
from operations.core.replies import Reply
from spaces import passwords
from spaces.access import Access
from spaces.users import get_user


class AccountArguments(Arguments):
    user: str


class Account(Reply):
    name: str
    is_owner: bool
    spaces: list[tuple[str, str]]  # The name of each with the role there. The owner needs no roles.
    password_is_configured: bool  # It comes from a setting, and so it cannot be changed here.


@operation("own_account", only_for="user")
def own_account(access: Access, arguments: Arguments) -> Account:
    """Read the account of the user who is logged in."""
    return _account(access.require_user())


@operation("read_account", only_for="manager", example={"user": "owner"})
def read_account(access: Access, arguments: AccountArguments) -> Account:
    """Read any user's account."""
    return _account(get_user(arguments.user))


class SetPasswordArguments(AccountArguments):
    password: str


@operation("set_password", only_for="manager", example={"user": "owner", "password": "a-new-password"})
def set_password(access: Access, arguments: SetPasswordArguments) -> Reply:
    """Set any user's password without knowing the old one. Their logins end."""
    passwords.set_password(get_user(arguments.user), arguments.password)
    return Reply()


class ChangePasswordArguments(Arguments):
    current: str
    password: str
    address: str = ""  # Where the request comes from. Wrong guesses are limited as they are at the login.


@operation(
    "change_password", only_for="user", example={"current": "the-old-password", "password": "a-new-password"}
)
def change_password(access: Access, arguments: ChangePasswordArguments) -> Reply:
    """Change the password of the user who is logged in, who must give the current one."""
    user = access.require_user()
    try:
        passwords.check_login(user.username, arguments.current, address=arguments.address)
    except Unauthorized:
        raise Unauthorized("The current password is wrong.") from None
    passwords.set_password(user, arguments.password)
    return Reply()


def _account(user: User) -> Account:
    return Account(
        name=user.username,
        is_owner=user.is_superuser,
        spaces=list(user.memberships.order_by("space_id").values_list("space__name", "role")),
        password_is_configured=passwords.has_configured_password(user),
    )
