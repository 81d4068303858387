import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
import pgvector.django.halfvec
import pgvector.django.indexes
from django.conf import settings
from django.db import migrations, models

import traceflow.core.tenancy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CaseFile",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("title", models.CharField(max_length=200)),
                ("summary", models.TextField(blank=True, max_length=5000)),
                ("restricted", models.BooleanField(default=False, editable=False)),
                ("opened_by", models.CharField(editable=False)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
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
                "ordering": ["-created_at"],
            },
        ),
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
                            ("series", "Series"),
                            ("changes", "Changes"),
                            ("code", "Code"),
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
                    "case_file",
                    models.ForeignKey(
                        default=traceflow.core.tenancy.current_case_id,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="knowledge.casefile",
                    ),
                ),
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
            name="CaseDocument",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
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
                    "case_file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="document_links",
                        to="knowledge.casefile",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="knowledge.document",
                    ),
                ),
            ],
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
                ("layout", models.JSONField(default=list)),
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
            name="HistoryEmbedding",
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
                ("after", models.BigIntegerField(default=0)),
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
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="HistoryImport",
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
                ("file", models.FileField(blank=True, max_length=255, upload_to="")),
                ("by", models.CharField()),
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
                ("choices", models.JSONField(default=dict)),
                ("layout", models.JSONField(default=dict)),
                ("previewing", models.BooleanField(default=False)),
                ("rows", models.PositiveIntegerField(default=0)),
                ("imported", models.PositiveIntegerField(default=0)),
                ("duplicates", models.PositiveIntegerField(default=0)),
                ("rejected", models.JSONField(default=list)),
                (
                    "skipped_sheets",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.CharField(), default=list, size=None
                    ),
                ),
                ("first_date", models.DateField(null=True)),
                ("last_date", models.DateField(null=True)),
                (
                    "repeated_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                ("completed", models.JSONField(default=dict)),
                ("machines", models.JSONField(default=dict)),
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
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="HistoryPosting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("term", models.CharField()),
                ("size", models.PositiveIntegerField()),
                (
                    "entry_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), size=None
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
            name="IndexedDocument",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.CharField()),
                ("passages", models.PositiveIntegerField()),
                ("terms", models.PositiveBigIntegerField()),
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="index",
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
            options={
                "abstract": False,
            },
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
            name="HistoryEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField(null=True)),
                ("reference", models.CharField(blank=True, verbose_name="work order")),
                ("error_code", models.CharField(blank=True)),
                ("problem", models.TextField(blank=True)),
                ("cause", models.TextField(blank=True)),
                ("fix", models.TextField(blank=True)),
                ("downtime_minutes", models.PositiveIntegerField(blank=True, null=True)),
                ("planned", models.BooleanField(null=True)),
                ("wording", models.BigIntegerField()),
                ("kind", models.BigIntegerField()),
                ("symptom", models.CharField(blank=True)),
                ("part", models.CharField(blank=True)),
                ("sounds_planned", models.BooleanField(db_default=False, default=False)),
                (
                    "cause_key",
                    models.GeneratedField(
                        db_persist=True,
                        expression=models.Func(
                            "cause",
                            output_field=models.BigIntegerField(),
                            template="hashtextextended(nullif(regexp_replace(trim(regexp_replace(lower(%(expressions)s), '[^[:alnum:]]+', ' ', 'g')), '^[0-9 ]*(root )?(cause )?(unknown|unk|undetermined|not known|not determined)( cause)?$', ''), ''), 0)",
                        ),
                        output_field=models.BigIntegerField(null=True),
                    ),
                ),
                ("fault_id", models.UUIDField(null=True)),
                ("confirmed_by", models.CharField(blank=True)),
                ("confirmed_at", models.DateTimeField(null=True)),
                ("retired", models.BooleanField(default=False)),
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
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="entries",
                        to="knowledge.historyimport",
                    ),
                ),
                (
                    "machine",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="history",
                        to="knowledge.machine",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "history entries",
            },
        ),
        migrations.CreateModel(
            name="FormerName",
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
                (
                    "machine",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_names",
                        to="knowledge.machine",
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
        migrations.CreateModel(
            name="Passage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("page", models.PositiveIntegerField()),
                ("position", models.PositiveIntegerField()),
                ("section", models.PositiveIntegerField()),
                ("heading", models.TextField(blank=True)),
                ("text", models.TextField()),
                (
                    "codes",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                (
                    "notices",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("injected", models.BooleanField(default=False)),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passages",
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
            name="Posting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("term", models.CharField(db_collation="C")),
                ("entries", models.BinaryField()),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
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
            name="Signal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField()),
                ("name", models.TextField()),
                ("text", models.TextField()),
                ("injected", models.BooleanField(default=False)),
                ("at", models.DateTimeField(null=True)),
                ("until", models.DateTimeField(null=True)),
                ("offset", models.DurationField(null=True)),
                ("doubt", models.CharField(blank=True)),
                ("slack", models.FloatField(default=0)),
                ("is_onset", models.BooleanField(default=False)),
                ("is_trouble", models.BooleanField(default=False)),
                ("count", models.PositiveIntegerField(default=1)),
                (
                    "before",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(), default=list, size=None
                    ),
                ),
                (
                    "after",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(), default=list, size=None
                    ),
                ),
                (
                    "refs",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), default=list, size=None
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="signals",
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
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Synonyms",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "words",
                    models.CharField(
                        help_text="Separated by commas, such as: accumulator, accu, bomb",
                        max_length=500,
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
                "verbose_name_plural": "synonyms",
            },
        ),
        migrations.CreateModel(
            name="Window",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("vector", pgvector.django.halfvec.HalfVectorField(dimensions=384)),
                ("tokens", models.BinaryField()),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="knowledge.document",
                    ),
                ),
                (
                    "passage",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="knowledge.passage",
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
            name="WordingVector",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("wording", models.BigIntegerField()),
                ("encoder", models.CharField()),
                ("vector", pgvector.django.halfvec.HalfVectorField()),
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
            name="CaseGrant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "content_object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grants",
                        to="knowledge.casefile",
                    ),
                ),
                (
                    "membership",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="accounts.membership",
                    ),
                ),
                (
                    "permission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="auth.permission"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "abstract": False,
                "unique_together": {("user", "permission", "content_object")},
            },
        ),
        migrations.AddConstraint(
            model_name="category",
            constraint=models.UniqueConstraint(
                models.F("tenant"), models.F("key"), name="category_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="casedocument",
            constraint=models.UniqueConstraint(
                models.F("tenant"),
                models.F("case_file"),
                models.F("document"),
                name="one_case_document",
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
        migrations.AddIndex(
            model_name="historyembedding",
            index=models.Index(
                condition=models.Q(("finished_at", None)),
                fields=["tenant"],
                name="historyembedding_open",
            ),
        ),
        migrations.AddIndex(
            model_name="historyimport",
            index=models.Index(
                condition=models.Q(("finished_at", None)),
                fields=["tenant"],
                name="historyimport_open",
            ),
        ),
        migrations.AddIndex(
            model_name="historyposting",
            index=models.Index(models.F("term"), models.F("tenant"), name="history_term"),
        ),
        migrations.AddConstraint(
            model_name="machine",
            constraint=models.UniqueConstraint(
                models.F("tenant"), models.F("key"), name="machine_key"
            ),
        ),
        migrations.AddIndex(
            model_name="historyentry",
            index=models.Index(
                models.F("machine"),
                models.F("tenant"),
                models.OrderBy(models.F("day"), descending=True, nulls_last=True),
                models.OrderBy(models.F("id"), descending=True),
                name="history_of_machine",
            ),
        ),
        migrations.AddIndex(
            model_name="historyentry",
            index=models.Index(
                models.F("tenant"),
                models.OrderBy(models.F("day"), descending=True, nulls_last=True),
                models.OrderBy(models.F("id"), descending=True),
                name="history_by_day",
            ),
        ),
        migrations.AddIndex(
            model_name="historyentry",
            index=models.Index(models.F("wording"), models.F("tenant"), name="history_by_wording"),
        ),
        migrations.AddIndex(
            model_name="historyentry",
            index=models.Index(
                models.F("reference"), models.F("tenant"), name="history_by_reference"
            ),
        ),
        migrations.AddIndex(
            model_name="historyentry",
            index=models.Index(
                models.F("tenant"),
                condition=models.Q(
                    ("planned", True),
                    models.Q(("planned", None), ("sounds_planned", True)),
                    _connector="OR",
                ),
                name="history_planned",
            ),
        ),
        migrations.AddIndex(
            model_name="historyentry",
            index=models.Index(
                models.F("tenant"),
                models.F("confirmed_at"),
                condition=models.Q(("confirmed_at__isnull", False)),
                name="history_confirmed",
            ),
        ),
        migrations.AddConstraint(
            model_name="historyentry",
            constraint=models.UniqueConstraint(
                models.F("fault_id"),
                models.F("tenant"),
                condition=models.Q(("fault_id__isnull", False)),
                name="one_entry_a_fault",
            ),
        ),
        migrations.AddConstraint(
            model_name="formername",
            constraint=models.UniqueConstraint(
                models.F("tenant"), models.F("key"), name="formername_key"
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
                condition=models.Q(("sha256", ""), _negated=True),
                fields=("tenant", "sha256", "case_file"),
                name="one_document_per_file",
                nulls_distinct=False,
            ),
        ),
        migrations.AddConstraint(
            model_name="passage",
            constraint=models.UniqueConstraint(
                models.F("document"),
                models.F("position"),
                models.F("tenant"),
                name="passage_position",
            ),
        ),
        migrations.AddIndex(
            model_name="posting",
            index=models.Index(fields=["tenant", "term", "document"], name="posting_term"),
        ),
        migrations.AddIndex(
            model_name="window",
            index=pgvector.django.indexes.HnswIndex(
                fields=["vector"], name="window_vector", opclasses=["halfvec_ip_ops"]
            ),
        ),
        migrations.AddConstraint(
            model_name="wordingvector",
            constraint=models.UniqueConstraint(
                models.F("wording"),
                models.F("tenant"),
                models.F("encoder"),
                name="one_vector_a_wording",
            ),
        ),
    ]
