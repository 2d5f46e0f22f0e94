"""Has PostgreSQL sample the index's items and facets after 500 changes, and not only after a tenth of them.

Until it does, it expects a single row of a new space, and may pick a plan that takes quadratic time.
"""

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def sample_sooner(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "postgresql":
        for table in ("search_item", "search_facet"):
            editor.execute(
                f"ALTER TABLE {table} "
                "SET (autovacuum_analyze_threshold = 500, autovacuum_analyze_scale_factor = 0)"
            )


class Migration(migrations.Migration):
    dependencies = [("search", "0007_supersession")]

    operations = [migrations.RunPython(sample_sooner, migrations.RunPython.noop)]
