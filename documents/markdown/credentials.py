"""Warns of text that looks like a secret, since every agent of a space can read it and history keeps it."""

import re

# Each pattern starts with fixed text, which keeps the scan of a large note quick.
_PATTERNS = {
    "an AWS access key": r"A[KS]IA[0-9A-Z]{16}\b",
    "a GitHub token": r"g(?:h[pousr]_|ithub_pat_)\w{30}",
    "a Google API key": r"AIza[\w-]{35}",
    "a Slack token": r"xox[abprs]-[\w-]{10}",
    "an API key": r"sk(?<![\w-]sk)(?:-|_live_)[\w-]{24}",
    "a Memory token": r"mem_[0-9a-f]{32}\b",
    "a private key": r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY",
}
_COMPILED = {what: re.compile(pattern, re.ASCII) for what, pattern in _PATTERNS.items()}


def credential_warnings(content: str, *, before: str = "") -> list[str]:
    """Return a warning for each kind of secret that is in `content` and was not in `before`."""
    return [
        f"The content holds what looks like {what}. It was stored, and history keeps it: "
        "if it is real, revoke it, and remove it with `memory redact` or under Settings → Redact."
        for what, pattern in _COMPILED.items()
        if (found := set(pattern.findall(content))) and found - set(pattern.findall(before))
    ]
