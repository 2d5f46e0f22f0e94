"""Defines what a check reports: a level and a sentence."""

from enum import StrEnum
from typing import NamedTuple


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "FAILED"  # Damage, or a setting that cannot work.


class Finding(NamedTuple):
    level: Level
    text: str


def ok(text: str) -> Finding:
    return Finding(Level.OK, text)


def warning(text: str) -> Finding:
    return Finding(Level.WARNING, text)


def failure(text: str) -> Finding:
    return Finding(Level.FAILED, text)
