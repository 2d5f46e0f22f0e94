"""Parses another program's settings. It is apart from the editing, which a hook has no time to load."""

import json
import re
from typing import Any, Literal

Syntax = Literal["JSON", "JSON with comments", "TOML"]

BYTE_ORDER_MARK = "\ufeff"
_STRING = r'"(?:[^"\\]|\\.)*"'


def parse(text: str, syntax: Syntax) -> Any:
    """Parse a settings file's text. A file with nothing in it holds no settings."""
    text = text.removeprefix(BYTE_ORDER_MARK)
    if syntax == "TOML":
        import tomllib

        return tomllib.loads(text)
    if not text.strip():
        return {}
    return json.loads(text if syntax == "JSON" else plain_json(text))


def plain_json(text: str) -> str:
    """Turn comments and trailing commas into spaces, so that every position stays."""
    return _blank(r"(,)(?=\s*[}\]])", without_comments(text))


def without_comments(text: str) -> str:
    return _blank(r"(//[^\r\n]*|/\*(?s:.*?)\*/)", text)


def _blank(pattern: str, text: str) -> str:
    """Blank what the pattern matches outside of strings."""
    return re.sub(
        f"{_STRING}|{pattern}",
        lambda match: re.sub(r"[^\r\n]", " ", match[1]) if match[1] else match[0],
        text,
    )
