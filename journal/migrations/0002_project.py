"""Gives entries a project. Those that exist are general."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("journal", "0001_initial")]

    operations = [
        migrations.AddField("entry", "project", models.TextField(default="")),
    ]
