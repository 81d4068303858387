import uuid

import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Analysis",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("finished_at", models.DateTimeField(editable=False, null=True)),
                ("error", models.TextField(blank=True, editable=False)),
                ("attempts", models.PositiveSmallIntegerField(default=0, editable=False)),
                ("lease", models.UUIDField(editable=False, null=True)),
                ("lease_until", models.DateTimeField(editable=False, null=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("ask", "Question"),
                            ("chronology", "Chronology"),
                            ("profile", "Profile"),
                            ("contradictions", "Contradictions"),
                            ("memo", "Memo"),
                            ("citation_check", "Citation check"),
                        ]
                    ),
                ),
                ("subject", models.TextField(blank=True)),
                ("filters_json", models.JSONField(default=dict)),
                ("asked_by", models.CharField()),
                ("draft", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("processing", "Processing"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                    ),
                ),
                ("result_json", models.JSONField(null=True)),
            ],
            options={
                "verbose_name_plural": "analyses",
                "ordering": ["-created_at"],
                "abstract": False,
            },
        ),
    ]
