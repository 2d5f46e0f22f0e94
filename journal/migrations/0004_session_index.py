"""Widens the index of sessions, so that listing them reads no turn's row."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("journal", "0003_transcripts")]

    operations = [
        migrations.RemoveIndex("entry", "entry_by_session"),
        migrations.AddIndex(
            "entry",
            models.Index(
                fields=["space", "kind", "session", "at", "project", "user_id", "expires_at", "removed_at"],
                condition=models.Q(removed_at=None),
                name="entry_by_session",
            ),
        ),
    ]
