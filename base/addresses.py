"""The address of a page names its space: /s/<space>/documents/plan."""

import re
from urllib.parse import quote

SPACE_PATTERN = r"s/(?P<space>[^/]+)(?:/|\Z)"


def in_space(space: str, address: str = "/") -> str:
    """Put an address such as /documents/plan into a space. Without one, give the space's home page."""
    return f"/s/{quote(space)}{'' if address == '/' else address}"


def without_space(path: str) -> str:
    return re.sub(f"^/{SPACE_PATTERN}", "/", path)
