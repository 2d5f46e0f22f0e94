"""The toolsets, each a module that defines `TOOLSET` and is named as in its address."""

import pkgutil
from importlib import import_module

from base.errors import NotFound
from mcp_bridge.definitions import Toolset

DEFAULT = "default"


def toolset_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]


def load_toolset(name: str) -> Toolset:
    if name not in toolset_names():
        raise NotFound(f"There is no toolset {name[:80]!r}. There are: {', '.join(toolset_names())}.")
    toolset: Toolset = import_module(f"{__name__}.{name}").TOOLSET
    return toolset


def http_toolsets() -> dict[str, Toolset]:
    toolsets = {name: load_toolset(name) for name in toolset_names()}
    return {name: toolset for name, toolset in toolsets.items() if not toolset.stdio_only}
