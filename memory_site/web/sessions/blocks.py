"""Splits a turn into what a transcript shows: prose, runs of tool calls, and failures."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from django.utils.safestring import SafeString

from base.sessions import TOOL_CALL, TOOL_FAILURE
from memory_site.web.rendering import highlighted, render_said

_NAMED_TOOLS = 4


@dataclass(frozen=True)
class Block:
    """Either `prose`, or a run of `calls` with its `summary`, or some `failures`."""

    prose: str = ""
    calls: list[tuple[SafeString, SafeString]] = field(default_factory=list)  # Each tool, with its subject.
    summary: str = ""
    has_match: bool = False
    failures: list[SafeString] = field(default_factory=list)


def blocks_of(content: str, *, role: str, query: str) -> Iterator[Block]:
    if role != "assistant":
        yield Block(prose=render_said(content, is_typed=True, query=query))
        return
    for mark, run in groupby(content.split("\n"), _mark_of):
        lines = [line.removeprefix(mark) for line in run]
        if mark == TOOL_CALL:
            yield _calls(lines, query)
        elif mark == TOOL_FAILURE:
            yield Block(failures=[highlighted(line, query) for line in lines])
        elif any(line.strip() for line in lines):
            yield Block(prose=render_said("\n".join(lines), is_typed=False, query=query))


def _mark_of(line: str) -> str:
    return next((mark for mark in (TOOL_CALL, TOOL_FAILURE) if line.startswith(mark)), "")


def _calls(lines: list[str], query: str) -> Block:
    parts = [line.partition(": ") for line in lines]
    calls = [(highlighted(tool, query), highlighted(subject, query)) for tool, _, subject in parts]
    counts = Counter(tool for tool, *_ in parts)
    names = [tool if count == 1 else f"{tool} ×{count}" for tool, count in counts.most_common(_NAMED_TOOLS)]
    return Block(
        calls=calls,
        summary=", ".join(names + ["…"] * (len(counts) > _NAMED_TOOLS)),
        has_match=any("<mark>" in text for call in calls for text in call),
    )
