import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import traceflow.core.tenancy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Category",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("key", models.CharField(editable=False)),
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
                "verbose_name_plural": "categories",
                "ordering": ["key"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Document",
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
                ("name", models.CharField(max_length=255)),
                ("file", models.FileField(editable=False, max_length=200, upload_to="")),
                ("sha256", models.CharField(editable=False)),
                ("size", models.PositiveBigIntegerField(default=0, editable=False)),
                ("uploaded_by", models.CharField(blank=True, editable=False)),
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
                ("page_count", models.PositiveIntegerField(default=0, editable=False)),
                ("pages_done", models.PositiveIntegerField(default=0, editable=False)),
                ("embedded_with", models.CharField(blank=True, editable=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("manual", "Manual"),
                            ("procedure", "Procedure"),
                            ("bulletin", "Bulletin"),
                            ("advisory", "Advisory"),
                            ("report", "Report"),
                            ("log", "Log"),
                            ("other", "Other"),
                        ],
                        default="manual",
                        verbose_name="type",
                    ),
                ),
                ("date", models.DateField(blank=True, null=True)),
                ("source", models.CharField(blank=True, max_length=200)),
                (
                    "trust_level",
                    models.CharField(
                        choices=[
                            ("system_trusted", "Verified by a reviewer"),
                            ("internal_document", "Internal document"),
                            ("user_provided", "Provided by a user"),
                            ("tool_output", "Output of a tool"),
                            ("external_untrusted", "External, unverified"),
                        ],
                        default="internal_document",
                    ),
                ),
                ("all_categories", models.BooleanField(default=True)),
                ("names_own_category", models.BooleanField(default=False, editable=False)),
                (
                    "superseded_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="earlier_revisions",
                        to="knowledge.document",
                    ),
                ),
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
                (
                    "will_supersede",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="knowledge.document",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="DocumentCategory",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "category",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="knowledge.category"
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="knowledge.document"
                    ),
                ),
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
        ),
        migrations.AddField(
            model_name="document",
            name="categories",
            field=models.ManyToManyField(
                related_name="documents",
                through="knowledge.DocumentCategory",
                to="knowledge.category",
            ),
        ),
        migrations.CreateModel(
            name="DocumentMachineModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("key", models.CharField()),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="machine_models",
                        to="knowledge.document",
                    ),
                ),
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
        ),
        migrations.CreateModel(
            name="DocumentPage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("text", models.TextField()),
                (
                    "headings",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.PositiveIntegerField(), default=list, size=None
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pages",
                        to="knowledge.document",
                    ),
                ),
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
        ),
        migrations.CreateModel(
            name="Machine",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("key", models.CharField(editable=False)),
                ("model", models.CharField(blank=True, max_length=100)),
                ("serial", models.CharField(blank=True, max_length=100)),
                ("firmware", models.CharField(blank=True, max_length=100)),
                (
                    "category",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="knowledge.category",
                    ),
                ),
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
                "ordering": ["key"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="DocumentMachine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="knowledge.document"
                    ),
                ),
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
                (
                    "machine",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, to="knowledge.machine"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="document",
            name="machines",
            field=models.ManyToManyField(
                related_name="documents",
                through="knowledge.DocumentMachine",
                to="knowledge.machine",
            ),
        ),
        migrations.AddConstraint(
            model_name="category",
            constraint=models.UniqueConstraint(
                models.F("tenant"), models.F("key"), name="category_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="documentcategory",
            constraint=models.UniqueConstraint(
                models.F("tenant"),
                models.F("document"),
                models.F("category"),
                name="one_category_link",
            ),
        ),
        migrations.AddConstraint(
            model_name="documentmachinemodel",
            constraint=models.UniqueConstraint(
                models.F("tenant"), models.F("document"), models.F("key"), name="one_model_link"
            ),
        ),
        migrations.AddConstraint(
            model_name="documentpage",
            constraint=models.UniqueConstraint(
                models.F("tenant"), models.F("document"), models.F("number"), name="one_page"
            ),
        ),
        migrations.AddConstraint(
            model_name="machine",
            constraint=models.UniqueConstraint(
                models.F("tenant"), models.F("key"), name="machine_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="documentmachine",
            constraint=models.UniqueConstraint(
                models.F("tenant"),
                models.F("document"),
                models.F("machine"),
                name="one_machine_link",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("finished_at", None)), fields=["tenant"], name="document_open"
            ),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.UniqueConstraint(
                models.F("tenant"),
                models.F("sha256"),
                condition=models.Q(("sha256", ""), _negated=True),
                name="one_document_per_file",
            ),
        ),
    ]
