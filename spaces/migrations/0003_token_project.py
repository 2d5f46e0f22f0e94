"""Lets a token be limited to a project."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("spaces", "0002_oauth")]

    operations = [
        migrations.AddField("token", "project", models.TextField(default="")),
    ]
