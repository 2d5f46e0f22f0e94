"""Lets links wait for the trash and have two targets, and marks every document to be derived again."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("documents", "0008_seen_documents"),
    ]

    operations = [
        migrations.CreateModel(
            name="StaleDocument",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="link",
            name="label",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="link",
            name="label_ending",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="link",
            name="tentative",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="link",
            name="waits_for",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="documents.document",
            ),
        ),
        migrations.AlterField(
            model_name="name",
            name="role",
            field=models.SmallIntegerField(
                choices=[(1, "Path"), (2, "Former Path"), (3, "Title"), (4, "Folder")]
            ),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(
                condition=models.Q(("label_ending__isnull", False)),
                fields=["space", "label_ending"],
                name="link_by_label",
            ),
        ),
        migrations.AddIndex(
            model_name="link",
            index=models.Index(
                condition=models.Q(("waits_for__isnull", False)),
                fields=["waits_for"],
                name="link_to_the_trash",
            ),
        ),
        migrations.AddField(
            model_name="staledocument",
            name="document",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="documents.document"
            ),
        ),
        migrations.RunSQL(
            "INSERT INTO documents_staledocument (document_id) SELECT id FROM documents_document",
            migrations.RunSQL.noop,
        ),
    ]
