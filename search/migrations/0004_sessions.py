"""Gives the items that are turns of a session their number and their role."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("search", "0003_project")]

    operations = [
        migrations.AddField("item", "turn", models.IntegerField(null=True)),
        migrations.AddField("item", "role", models.CharField(max_length=16, default="")),
    ]
