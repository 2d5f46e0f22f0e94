"""Adds the table of what documents supersede. `refresh_stale_documents` fills it after the migrations."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("search", "0006_written_at"),
        ("spaces", "0003_token_project"),
    ]

    operations = [
        migrations.CreateModel(
            name="Supersession",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("successor", models.BigIntegerField()),
                ("opening", models.IntegerField()),
                ("name", models.TextField()),
                ("heading", models.TextField()),
                ("exact", models.BooleanField()),
                ("within", models.TextField()),
                ("ending", models.TextField()),
                ("target", models.BigIntegerField(null=True)),
                ("entry", models.TextField()),
                ("start", models.IntegerField()),
                ("stop", models.IntegerField()),
            ],
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("shelf", 3)), fields=["space", "path"], name="entry_item_by_path"
            ),
        ),
        migrations.AddField(
            model_name="supersession",
            name="space",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="spaces.space",
            ),
        ),
        migrations.AddIndex(
            model_name="supersession",
            index=models.Index(fields=["successor"], name="supersession_by_successor"),
        ),
        migrations.AddIndex(
            model_name="supersession",
            index=models.Index(fields=["target"], name="supersession_by_target"),
        ),
        migrations.AddIndex(
            model_name="supersession",
            index=models.Index(fields=["space", "ending"], name="supersession_by_ending"),
        ),
    ]
