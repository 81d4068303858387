import django.db.models.deletion
from django.db import migrations, models

import traceflow.core.tenancy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("analyses", "0001_initial"),
        ("incidents", "0001_initial"),
        ("knowledge", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="analysis",
            name="case_file",
            field=models.ForeignKey(
                default=traceflow.core.tenancy.current_case_id,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="knowledge.casefile",
            ),
        ),
        migrations.AddField(
            model_name="analysis",
            name="incident",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="analyses",
                to="incidents.incident",
            ),
        ),
        migrations.AddField(
            model_name="analysis",
            name="revises",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="revision",
                to="analyses.analysis",
            ),
        ),
        migrations.AddField(
            model_name="analysis",
            name="tenant",
            field=models.ForeignKey(
                default=traceflow.core.tenancy.current_tenant_id,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="accounts.tenant",
            ),
        ),
        migrations.AddIndex(
            model_name="analysis",
            index=models.Index(
                condition=models.Q(("finished_at", None)), fields=["tenant"], name="analysis_open"
            ),
        ),
        migrations.AddIndex(
            model_name="analysis",
            index=models.Index(models.F("tenant"), models.F("created_at"), name="analysis_recent"),
        ),
    ]
