import django.db.models.deletion
from django.db import migrations, models

import traceflow.core.tenancy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("agents", "0001_initial"),
        ("knowledge", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="cachedreply",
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
            model_name="cachedreply",
            name="tenant",
            field=models.ForeignKey(
                default=traceflow.core.tenancy.current_tenant_id,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="accounts.tenant",
            ),
        ),
        migrations.AddField(
            model_name="database",
            name="tenant",
            field=models.ForeignKey(
                default=traceflow.core.tenancy.current_tenant_id,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="accounts.tenant",
            ),
        ),
        migrations.AddField(
            model_name="executor",
            name="tenant",
            field=models.ForeignKey(
                default=traceflow.core.tenancy.current_tenant_id,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="accounts.tenant",
            ),
        ),
        migrations.AddField(
            model_name="hermesagent",
            name="tenant",
            field=models.ForeignKey(
                default=traceflow.core.tenancy.current_tenant_id,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="accounts.tenant",
            ),
        ),
        migrations.AddField(
            model_name="maintenancesystem",
            name="tenant",
            field=models.ForeignKey(
                default=traceflow.core.tenancy.current_tenant_id,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="accounts.tenant",
            ),
        ),
        migrations.AddField(
            model_name="modelcall",
            name="tenant",
            field=models.ForeignKey(
                default=traceflow.core.tenancy.current_tenant_id,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="accounts.tenant",
            ),
        ),
        migrations.AddField(
            model_name="modelpolicy",
            name="tenant",
            field=models.ForeignKey(
                default=traceflow.core.tenancy.current_tenant_id,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="accounts.tenant",
            ),
        ),
        migrations.AddField(
            model_name="provider",
            name="tenant",
            field=models.ForeignKey(
                default=traceflow.core.tenancy.current_tenant_id,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="accounts.tenant",
            ),
        ),
        migrations.AddField(
            model_name="relayedcall",
            name="assignment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="calls",
                to="agents.assignment",
            ),
        ),
        migrations.AddField(
            model_name="relayedcall",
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
            model_name="cachedreply",
            index=models.Index(models.F("tenant"), models.F("at"), name="cached_reply_age"),
        ),
        migrations.AddConstraint(
            model_name="cachedreply",
            constraint=models.UniqueConstraint(
                fields=("tenant", "key", "case_file"), name="one_cached_reply", nulls_distinct=False
            ),
        ),
        migrations.AddConstraint(
            model_name="database",
            constraint=models.UniqueConstraint(
                models.F("tenant"), models.F("name"), name="database_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="executor",
            constraint=models.UniqueConstraint(models.F("tenant"), name="one_executor"),
        ),
        migrations.AddConstraint(
            model_name="hermesagent",
            constraint=models.UniqueConstraint(models.F("tenant"), name="one_hermes_agent"),
        ),
        migrations.AddConstraint(
            model_name="maintenancesystem",
            constraint=models.UniqueConstraint(models.F("tenant"), name="one_maintenance_system"),
        ),
        migrations.AddIndex(
            model_name="modelcall",
            index=models.Index(models.F("tenant"), models.F("at"), name="model_call_recent"),
        ),
        migrations.AddConstraint(
            model_name="modelpolicy",
            constraint=models.UniqueConstraint(models.F("tenant"), name="one_model_policy"),
        ),
    ]
