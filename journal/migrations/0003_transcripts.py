"""Numbers the turns of transcripts, and adds the table of what each session has been given."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("journal", "0002_project"), ("spaces", "0003_token_project")]

    operations = [
        migrations.AddField("entry", "position", models.IntegerField(null=True)),
        migrations.AddIndex(
            "entry",
            models.Index(
                fields=["space", "session", "position"],
                condition=models.Q(position__isnull=False),
                name="turn_by_position",
            ),
        ),
        migrations.CreateModel(
            "Given",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "space",
                    models.ForeignKey("spaces.space", models.CASCADE, related_name="+", db_index=False),
                ),
                ("session", models.CharField(max_length=32)),
                ("source", models.CharField(max_length=32)),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.AddIndex("given", models.Index(fields=["space", "session"], name="given_by_session")),
        migrations.AddIndex("given", models.Index(fields=["space", "at"], name="given_by_time")),
    ]
