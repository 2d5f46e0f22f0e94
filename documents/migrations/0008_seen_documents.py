import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("documents", "0007_project_tasks"),
    ]

    operations = [
        migrations.AddField(
            model_name="seenfile",
            name="attachment",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="seenfile",
            name="document",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="documents.document",
            ),
        ),
        migrations.AddField(
            model_name="seenfile",
            name="file",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="seenfile",
            name="path",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="seenfile",
            name="version",
            field=models.PositiveIntegerField(default=0),
        ),
    ]
