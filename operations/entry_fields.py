"""The types of arguments that concern entries."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from base.limits import MAX_ID_CHARACTERS
from journal.entries import PLAUSIBLE_YEARS
from journal.ids import usable_id
from operations.fields import Time


def _plausible(moment: datetime) -> datetime:
    if moment.year not in PLAUSIBLE_YEARS:
        raise ValueError(f"give a year from {PLAUSIBLE_YEARS[0]} to {PLAUSIBLE_YEARS[-1]}")
    return moment


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank")
    return text


EntryId = Annotated[str, AfterValidator(usable_id)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_ID_CHARACTERS)]
Session = Annotated[Name, AfterValidator(_not_blank)]
UserId = Annotated[
    Name, Field(description="What belongs to a user is given only to calls that name this user")
]
Content = Annotated[str, AfterValidator(_not_blank)]
When = Annotated[Time, AfterValidator(_plausible)]
