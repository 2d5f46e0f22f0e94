from django.db import migrations, models
from django.db.models.functions import Length


class Migration(migrations.Migration):
    dependencies = [("documents", "0009_links_and_stale_documents")]

    operations = [
        migrations.AddIndex(
            model_name="name",
            index=models.Index(models.F("space"), Length("key"), models.F("id"), name="name_by_length"),
        ),
    ]
