"""The base of the admin's forms. It knows which fields the person has changed, and which someone else has."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django import forms
from django.utils import timezone

from base.errors import Conflict
from base.times import parse_time
from documents.markdown.line_endings import as_typed
from memory_site.web.documents.diffs import Diff, word_diff
from spaces.models import Space


class Clash(Conflict):
    """The person and someone else have changed the same fields."""

    def __init__(self, differences: dict[str, Diff], opened: dict[str, str]) -> None:
        super().__init__(
            "Someone has changed the same field since you opened this form, so nothing was saved. "
            "Saving again replaces what is stored now, as shown here."
        )
        self.differences, self.opened = differences, opened


class RecordForm(forms.Form):
    """A form whose `initial` holds a record's values. Without those, it adds a record.

    It carries a digest of each value that it was opened with. A save then applies only the fields that the
    person has changed, so that it takes back nothing that an agent has done meanwhile.
    """

    only_for_adding: tuple[str, ...] = ()
    only_for_changing: tuple[str, ...] = ()

    opened = forms.JSONField(widget=forms.HiddenInput, required=False)
    space_name = forms.ModelChoiceField(
        Space.objects.filter(is_demo=False).order_by("pk"), label="Space", empty_label=None
    )

    def __init__(
        self, data: Any = None, files: Any = None, *, initial: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(data, files, initial=dict(initial or {}), label_suffix="")
        for name in ("space_name", *self.only_for_adding) if initial else self.only_for_changing:
            self.fields.pop(name, None)
        self.initial["opened"] = {name: _digest(self._shown(name, self.initial)) for name in self._names}

    def clean_opened(self) -> dict[str, str]:
        opened = self.cleaned_data["opened"]
        return self.initial["opened"] | (opened if isinstance(opened, dict) else {})  # type: ignore[no-any-return]

    @property
    def values(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self._names}

    def changes_to(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Return the values that the person has changed and that differ from those stored, or raise Clash."""
        changes, differences, opened = {}, {}, self.cleaned_data["opened"]
        for name, value in self.values.items():
            if isinstance(self.fields[name], forms.FileField) and not self[name].data:
                continue  # Its stored value only names the file that an upload would replace.
            mine, theirs = self._as_text(name, self[name].data), self._shown(name, stored)
            if _digest(mine) in (opened[name], _digest(theirs)):
                continue
            if _digest(theirs) != opened[name]:
                differences[str(self[name].label)] = word_diff(theirs, mine)
                opened = opened | {name: _digest(theirs)}
            changes[name] = value
        if differences:
            raise Clash(differences, opened)
        return changes

    def accept(self, clash: Clash) -> None:
        """Make the form that is shown next start from what the person has now been shown."""
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data["opened"] = self.fields["opened"].prepare_value(clash.opened)

    @property
    def _names(self) -> list[str]:
        return [name for name in self.fields if name not in ("opened", "space_name")]

    def _shown(self, name: str, values: Mapping[str, Any]) -> str:
        return self._as_text(name, self.fields[name].prepare_value(values.get(name)))

    def _as_text(self, name: str, value: object) -> str:
        """Give a value as a browser sends it back. A field of one line drops its line breaks."""
        text = as_typed("" if value is None else str(value))
        return text if isinstance(self.fields[name].widget, forms.Textarea) else text.replace("\n", "")


def text_area(*, rows: int, required: bool = False, **options: Any) -> forms.CharField:
    return forms.CharField(strip=False, required=required, widget=forms.Textarea({"rows": rows}), **options)


class LinesField(forms.CharField):
    """A list of texts, with one on each line."""

    def __init__(self, **options: Any) -> None:
        widget = forms.Textarea({"rows": 4})
        super().__init__(required=False, widget=widget, help_text="One on each line.", **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in as_typed(super().clean(value)).split("\n") if line.strip()]


class MomentField(forms.CharField):
    """A time in the reader's time zone. With `ahead`, `7d` is in a week and a day is its end."""

    def __init__(self, *, ahead: bool = False, **options: Any) -> None:
        super().__init__(required=False, **options)
        self._ahead = ahead

    def prepare_value(self, value: Any) -> Any:
        return f"{timezone.localtime(value):%Y-%m-%d %H:%M:%S}" if isinstance(value, datetime) else value

    def clean(self, value: Any) -> datetime | None:
        if not (text := super().clean(value)):
            return None
        zone = timezone.get_current_timezone()
        try:
            return parse_time(text, zone=zone, ahead=self._ahead, end_of_day=self._ahead)
        except ValueError:
            raise forms.ValidationError("Give a time like 2026-03-01 09:00, or a span like 7d.") from None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
