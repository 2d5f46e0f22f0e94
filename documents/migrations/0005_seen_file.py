import django.db.models.deletion
from django.db import migrations, models

import spaces.keys

INSERT = 'INSERT INTO documents_seenfile (space_id, origin, "name", fingerprint, "text", space_state) '
KNOWLEDGE_FILES = """SELECT space_id, 'knowledge', "key", digest, '', '' FROM documents_knowledgefile"""
# That table also held the file of MEMORY_FILE_PATH, under a digest of its path.
PROJECT_FILES = """
    SELECT space_id,
        CASE WHEN "name" IN ('memory.json', 'context.json') THEN 'mcp-folder' ELSE 'graph-file' END,
        "name", digest, "text", stamp
    FROM documents_projectfile
"""


class Migration(migrations.Migration):
    dependencies = [("documents", "0004_project_file")]

    operations = [
        migrations.CreateModel(
            name="SeenFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("origin", models.CharField(max_length=16)),
                ("name", spaces.keys.KeyField()),
                ("fingerprint", models.CharField(max_length=64)),
                ("text", models.TextField(default="")),
                ("space_state", models.TextField(default="")),
                (
                    "space",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="spaces.space",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("space", "origin", "name"), name="one_seen_file_a_name")
                ],
            },
        ),
        migrations.RunSQL([INSERT + KNOWLEDGE_FILES, INSERT + PROJECT_FILES]),
        migrations.DeleteModel(name="KnowledgeFile"),
        migrations.DeleteModel(name="ProjectFile"),
    ]
