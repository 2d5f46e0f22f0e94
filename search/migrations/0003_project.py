"""Gives each item of the index a project. A migration of the documents fills it."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("search", "0002_full_text")]

    operations = [migrations.AddField("item", "project", models.TextField(default=""))]
