"""The outcome of an undo, to which each store adds its part."""

from dataclasses import dataclass, field
from datetime import datetime

from django.utils import timezone


@dataclass
class Undone:
    reverted: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # The reason, by path.
    started_at: datetime = field(default_factory=timezone.now)
