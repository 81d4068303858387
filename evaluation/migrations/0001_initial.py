import uuid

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
            name="EvalRun",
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
                ("plain_modes", models.BooleanField(default=True)),
                ("judged", models.BooleanField(default=False)),
                ("started_by", models.CharField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("finished", "Finished"),
                            ("cancelled", "Cancelled"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                    ),
                ),
                ("cases", models.PositiveIntegerField(default=0)),
                ("cases_done", models.PositiveIntegerField(default=0)),
                ("setup", models.JSONField(default=dict)),
                ("summary_json", models.JSONField(null=True)),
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
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="CaseResult",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("spec_json", models.JSONField()),
                ("scores_json", models.JSONField(null=True)),
                ("trial_json", models.JSONField(null=True)),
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
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="evaluation.evalrun",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="EvalSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "has_corpus",
                    models.BooleanField(
                        default=False, editable=False, verbose_name="brings its own corpus"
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
                "ordering": ["name"],
            },
        ),
        migrations.AddField(
            model_name="evalrun",
            name="eval_set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="runs",
                to="evaluation.evalset",
            ),
        ),
        migrations.CreateModel(
            name="EvalCase",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(editable=False, verbose_name="id")),
                ("spec_json", models.JSONField(verbose_name="case")),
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
                    "eval_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cases",
                        to="evaluation.evalset",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="CorpusText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField()),
                ("title", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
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
                    "eval_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corpus",
                        to="evaluation.evalset",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddConstraint(
            model_name="evalset",
            constraint=models.UniqueConstraint(
                models.F("tenant"), models.F("name"), name="eval_set_name"
            ),
        ),
        migrations.AddIndex(
            model_name="evalrun",
            index=models.Index(
                condition=models.Q(("finished_at", None)), fields=["tenant"], name="evalrun_open"
            ),
        ),
        migrations.AddConstraint(
            model_name="evalcase",
            constraint=models.UniqueConstraint(
                models.F("eval_set"), models.F("key"), models.F("tenant"), name="eval_case_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="corpustext",
            constraint=models.UniqueConstraint(
                models.F("eval_set"), models.F("key"), models.F("tenant"), name="corpus_text_key"
            ),
        ),
    ]
