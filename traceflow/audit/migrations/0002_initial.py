import django.db.models.deletion
from django.db import migrations, models

import traceflow.core.tenancy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("audit", "0001_initial"),
        ("knowledge", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="caseentry",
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
            model_name="caseentry",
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
            model_name="auditentry",
            index=models.Index(models.F("tenant"), models.F("at"), name="audit_recent"),
        ),
    ]
