"""Defines `Route` and `Handler`, of which the route table is made."""

import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from django.http import HttpRequest, HttpResponseBase

from operations.core.arguments import Arguments, Parameter, parameters_of
from operations.core.operation import Operation
from operations.core.replies import Part

JSON = "application/json"
PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Handler:
    """The target of a route that does more than run one operation in JSON, such as a file upload.

    `respond(request, access, given)` gets the arguments unchecked, ready for `run`. It returns a reply or a
    response, or raises a `Refusal`. Its docstring and the other fields describe the route in OpenAPI.
    """

    respond: Callable[[HttpRequest, Any, dict[str, Any]], Part | HttpResponseBase]
    _: KW_ONLY
    arguments: type[Arguments] = Arguments
    reply: type[Part] | None = None
    takes: tuple[str, ...] = (JSON,)  # With other media types, the body is left for `respond` to read.
    gives: tuple[str, ...] = (JSON,)


@dataclass(frozen=True)
class Route:
    method: str
    url: str  # A {placeholder} is the argument of that name.
    target: Operation[Any, Any] | Handler
    _: KW_ONLY
    public: bool = False  # It needs no token. Without one, a handler's access is None.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)  # From the name in REST to the argument's.
    created: Callable[[Any], bool] | None = None  # Which replies get 201.

    @property
    def placeholders(self) -> list[str]:
        return PLACEHOLDER.findall(self.url)

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        arguments: type[Arguments] = self.target.arguments
        return parameters_of(arguments)

    @property
    def example(self) -> dict[str, Any]:
        """The operation's example arguments, under the names that they have in REST."""
        given = {} if isinstance(self.target, Handler) else self.target.example
        return {self.rest_name(name): value for name, value in given.items()}

    def rest_name(self, argument: str) -> str:
        return next((alias for alias, name in self.aliases.items() if name == argument), argument)

    @property
    def takes_json(self) -> bool:
        return not isinstance(self.target, Handler) or JSON in self.target.takes
