"""Every operation, for whatever must leave none out."""

import pkgutil
from importlib import import_module
from typing import Any

import operations
from operations.core.operation import REGISTERED, Operation


def all_operations() -> dict[str, Operation[Any, Any]]:
    for module in pkgutil.walk_packages(operations.__path__, "operations."):
        import_module(module.name)
    return REGISTERED
