"""Marks failures, counts calls by the quarter of an hour, and drops the effects that are also causes."""

import re
from typing import Any

from django.db import migrations, models

FAILURE = re.compile(
    r"\b(?:bug(?:s|gy|fix\w*)?|\w*errors?|crash\w*|fail(?:s|ed|ing|ures?)?)\b", re.IGNORECASE
)
AT_A_TIME = 500


def derive(apps: Any, schema_editor: Any) -> None:
    entries, links = (apps.get_model("journal", name).objects for name in ("Entry", "Consequence"))
    ids = list(entries.filter(kind="log").values_list("pk", flat=True))
    for start in range(0, len(ids), AT_A_TIME):
        batch = entries.filter(pk__in=ids[start : start + AT_A_TIME])
        failures = []
        for entry in batch.only("key", "name", "problem", "tags", "cause_ids", "effect_ids"):
            if FAILURE.search(" ".join([entry.name, entry.problem, *entry.tags])):
                failures.append(entry.pk)
            if both := set(entry.cause_ids) & set(entry.effect_ids):
                links.filter(stated_by=entry.pk, cause=entry.key, effect__in=both).delete()
        entries.filter(pk__in=failures).update(is_failure=True)


class Migration(migrations.Migration):
    dependencies = [("journal", "0004_session_index")]

    operations = [
        migrations.RemoveConstraint("callcount", "one_count_a_day"),
        migrations.AddField("callcount", "quarter", models.SmallIntegerField(default=48)),
        migrations.AddConstraint(
            "callcount",
            models.UniqueConstraint(
                fields=["actor", "day", "quarter", "operation"], name="one_count_a_quarter"
            ),
        ),
        migrations.AddField("entry", "is_failure", models.BooleanField(default=False)),
        migrations.RunPython(derive, migrations.RunPython.noop),
    ]
