"""What a line in the route table can say."""

import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from django.http import HttpResponseBase
from rest_framework.request import Request

from operations.core.arguments import Arguments, Parameter, parameters_of
from operations.core.operation import Operation
from operations.core.replies import Part

JSON = "application/json"
PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class View:
    """A route that is more than one operation in JSON. The docstring of `respond` describes it.

    `respond(request, given)` finds the `Access` in `request.auth`, and gets the arguments unchecked, ready
    for `run`. It returns a reply or a response, or raises a `Refusal`. The other fields are for OpenAPI.
    """

    respond: Callable[[Request, dict[str, Any]], Part | HttpResponseBase]
    _: KW_ONLY
    arguments: type[Arguments] = Arguments
    reply: type[Part] | None = None
    takes: tuple[str, ...] = (JSON,)  # With other media types, the body is left for `respond` to read.
    gives: tuple[str, ...] = (JSON,)


@dataclass(frozen=True)
class Route:
    method: str
    url: str  # A {placeholder} is the argument of that name.
    target: Operation[Any, Any] | View
    _: KW_ONLY
    public: bool = False  # It needs no token. Without one, `request.auth` is None.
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

    def rest_name(self, argument: str) -> str:
        return next((alias for alias, name in self.aliases.items() if name == argument), argument)

    @property
    def takes_json(self) -> bool:
        return not isinstance(self.target, View) or JSON in self.target.takes
