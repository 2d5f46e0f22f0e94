"""The types of arguments that several operations take."""

from datetime import datetime, tzinfo
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, ValidationInfo, WithJsonSchema

from base.errors import InvalidQuery
from base.limits import MAX_ID_CHARACTERS, MAX_LABEL_CHARACTERS, MAX_QUERY_CHARACTERS, MAX_TYPE_CHARACTERS
from base.metadata import check_metadata, clean_tags
from base.paths import clean_folder, clean_path
from base.projects import clean_project_choice
from base.times import in_utc, parse_time, parse_zone
from journal.entries import PLAUSIBLE_YEARS
from journal.ids import usable_id
from operations.core.arguments import COMMA_SEPARATED, REST_ONLY, Arguments

LARGEST_INTEGER = 2**31 - 1


def at_most(maximum: int) -> AfterValidator:
    """Make a validator for a `Limit` that lowers a larger value to the maximum and does not refuse it."""
    return AfterValidator(lambda limit: min(limit, maximum))


def _known_zone(name: str) -> str:
    parse_zone(name := name.strip())
    return name


class ZonedArguments(Arguments):
    """The arguments of an operation that takes a day or a time, or that groups its reply by day.

    Pydantic validates a base class's fields first, so the zone is known when a `Time` is read.
    """

    time_zone: Annotated[str, AfterValidator(_known_zone), REST_ONLY] = Field(
        "UTC", description="Where days and times without an offset are, like Asia/Tokyo"
    )

    @property
    def zone(self) -> tzinfo:
        return parse_zone(self.time_zone)


def zone_given(info: ValidationInfo) -> tzinfo:
    """Give a field's validator the zone of the `ZonedArguments` that it is in, or else UTC."""
    return parse_zone((info.data or {}).get("time_zone", "UTC"))


def _time(value: object, info: ValidationInfo, *, end_of_day: bool = False) -> datetime:
    if isinstance(value, datetime):
        return in_utc(value)
    return parse_time(str(value), end_of_day=end_of_day, zone=zone_given(info))


def _query(text: str) -> str:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InvalidQuery(f"A query may have {MAX_QUERY_CHARACTERS:,} characters; this has {len(text):,}.")
    if not text.strip():
        raise InvalidQuery("The query is blank. Say what to look for.")
    return text


_TEXT_SCHEMA = WithJsonSchema({"type": "string"})  # Not `date-time`: a day or an age will do too.

Path = Annotated[str, AfterValidator(clean_path)]
Folder = Annotated[str, AfterValidator(clean_folder)]
ProjectName = Annotated[
    str,
    AfterValidator(clean_project_choice),
    Field(description="A project's name, or * for all"),
]
Query = Annotated[str, AfterValidator(_query)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_LABEL_CHARACTERS)]
TypeName = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TYPE_CHARACTERS)]
Tags = Annotated[list[str], COMMA_SEPARATED, AfterValidator(clean_tags)]
Metadata = Annotated[dict[str, Any], AfterValidator(check_metadata)]
Time = Annotated[datetime, BeforeValidator(_time), _TEXT_SCHEMA]
Until = Annotated[datetime, BeforeValidator(partial(_time, end_of_day=True)), _TEXT_SCHEMA]
Count = Annotated[int, Field(ge=0, le=LARGEST_INTEGER)]
Limit = Annotated[int, Field(ge=1)]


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
Seal = Annotated[str, Field(max_length=64, description="Refuse if what was shown with this seal has changed")]
