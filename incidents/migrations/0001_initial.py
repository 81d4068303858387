import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import incidents.models.notes
import traceflow.core.tenancy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Attachment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("attached_by", models.CharField()),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="CaseIncident",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("author", models.CharField()),
                ("text", models.TextField(blank=True)),
                (
                    "photo",
                    models.FileField(blank=True, upload_to=incidents.models.notes.photo_path),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="Incident",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("title", models.CharField(blank=True)),
                ("error_code", models.CharField(blank=True)),
                ("description", models.TextField(blank=True)),
                (
                    "severity",
                    models.CharField(
                        choices=[
                            ("low", "Low"),
                            ("medium", "Medium"),
                            ("high", "High"),
                            ("critical", "Critical"),
                        ],
                        default="medium",
                    ),
                ),
                ("filed_by", models.CharField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "ruled_out",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(), default=list, size=None
                    ),
                ),
                ("code_key", models.CharField(blank=True, editable=False)),
                ("occurrence_count", models.PositiveIntegerField(default=1)),
                ("last_seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "later_details",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                ("resolved_at", models.DateTimeField(null=True)),
                ("resolved_by", models.CharField(blank=True)),
                ("cause", models.TextField(blank=True)),
                ("fix", models.TextField(blank=True)),
                ("downtime_minutes", models.PositiveIntegerField(null=True)),
            ],
            options={
                "ordering": ["-created_at"],
            },
        ),
        migrations.CreateModel(
            name="Occurrence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("filed_by", models.CharField()),
                ("title", models.CharField(blank=True)),
                ("error_code", models.CharField(blank=True)),
                ("description", models.TextField(blank=True)),
                (
                    "severity",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("low", "Low"),
                            ("medium", "Medium"),
                            ("high", "High"),
                            ("critical", "Critical"),
                        ],
                    ),
                ),
                ("idempotency_key", models.CharField(blank=True)),
                ("request_digest", models.CharField(blank=True)),
            ],
            options={
                "ordering": ["-at", "-pk"],
            },
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "decision",
                    models.CharField(choices=[("approve", "Approved"), ("reject", "Rejected")]),
                ),
                ("reason", models.TextField()),
                ("reviewer", models.CharField()),
                ("amended_claim", models.TextField(blank=True)),
                ("amendment", models.TextField(blank=True)),
                ("decided_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Run",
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
                ("engine", models.CharField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("investigating", "Investigating"),
                            ("diagnosing", "Diagnosing"),
                            ("verifying", "Verifying"),
                            ("needs_approval", "Needs approval"),
                            ("completed", "Verified"),
                            ("verification_failed", "Flagged"),
                            ("insufficient_evidence", "Not enough evidence"),
                            ("investigation_exhausted", "Stopped: too many rounds"),
                            ("call_budget_exceeded", "Stopped: over budget"),
                            ("cancelled", "Cancelled"),
                            ("error", "Error"),
                        ],
                        default="queued",
                    ),
                ),
                ("started_by", models.CharField()),
                ("fault_json", models.JSONField()),
                ("outcome_json", models.JSONField(null=True)),
                ("undocumented", models.BooleanField(default=False)),
                ("event_count", models.PositiveIntegerField(default=0)),
            ],
            options={
                "ordering": ["-created_at"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RunEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seq", models.PositiveIntegerField()),
                ("type", models.CharField()),
                ("summary", models.TextField()),
                (
                    "phase",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("investigating", "Investigating"),
                            ("diagnosing", "Diagnosing"),
                            ("verifying", "Verifying"),
                            ("needs_approval", "Needs approval"),
                            ("completed", "Verified"),
                            ("verification_failed", "Flagged"),
                            ("insufficient_evidence", "Not enough evidence"),
                            ("investigation_exhausted", "Stopped: too many rounds"),
                            ("call_budget_exceeded", "Stopped: over budget"),
                            ("cancelled", "Cancelled"),
                            ("error", "Error"),
                        ]
                    ),
                ),
                ("span_id", models.CharField(blank=True)),
                ("parent_span_id", models.CharField(blank=True)),
                ("at", models.DateTimeField()),
                ("data", models.JSONField()),
            ],
            options={
                "ordering": ["seq"],
            },
        ),
        migrations.CreateModel(
            name="RunStep",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField()),
                ("name", models.CharField()),
                (
                    "phase",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("investigating", "Investigating"),
                            ("diagnosing", "Diagnosing"),
                            ("verifying", "Verifying"),
                            ("needs_approval", "Needs approval"),
                            ("completed", "Verified"),
                            ("verification_failed", "Flagged"),
                            ("insufficient_evidence", "Not enough evidence"),
                            ("investigation_exhausted", "Stopped: too many rounds"),
                            ("call_budget_exceeded", "Stopped: over budget"),
                            ("cancelled", "Cancelled"),
                            ("error", "Error"),
                        ]
                    ),
                ),
                ("arguments", models.JSONField()),
                ("result", models.JSONField()),
                ("milliseconds", models.FloatField()),
                ("span_id", models.CharField(blank=True)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Action",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("text", models.CharField()),
                ("owner", models.CharField()),
                ("due", models.DateField()),
                ("done_at", models.DateTimeField(null=True)),
                ("done_by", models.CharField(blank=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        default=traceflow.core.tenancy.current_tenant_id,
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.tenant",
                    ),
                ),
            ],
            options={
                "ordering": ["due", "text"],
            },
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("tool", models.CharField()),
                ("arguments", models.JSONField()),
                ("expires_at", models.DateTimeField()),
                (
                    "decision",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("approve", "Approved"),
                            ("reject", "Rejected"),
                            ("withdraw", "Withdrawn"),
                        ],
                    ),
                ),
                ("decided_by", models.CharField(blank=True)),
                ("used_at", models.DateTimeField(null=True)),
                ("receipt", models.TextField(blank=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        default=traceflow.core.tenancy.current_tenant_id,
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.tenant",
                    ),
                ),
            ],
            options={
                "ordering": ["expires_at"],
            },
        ),
    ]
