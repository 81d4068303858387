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
            name="CaseEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("who", models.CharField()),
                (
                    "act",
                    models.CharField(
                        choices=[
                            ("login", "Login"),
                            ("failed_login", "Failed login"),
                            ("upload", "Upload"),
                            ("change", "Change"),
                            ("deletion", "Deletion"),
                            ("review", "Review"),
                            ("approval", "Approval"),
                            ("export", "Export"),
                            ("tool_call", "Tool call"),
                            ("admin_change", "Admin change"),
                        ]
                    ),
                ),
                ("what", models.TextField(blank=True)),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("who", models.CharField()),
                (
                    "act",
                    models.CharField(
                        choices=[
                            ("login", "Login"),
                            ("failed_login", "Failed login"),
                            ("upload", "Upload"),
                            ("change", "Change"),
                            ("deletion", "Deletion"),
                            ("review", "Review"),
                            ("approval", "Approval"),
                            ("export", "Export"),
                            ("tool_call", "Tool call"),
                            ("admin_change", "Admin change"),
                        ]
                    ),
                ),
                ("what", models.TextField(blank=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_constraint=False,
                        default=traceflow.core.tenancy.current_tenant_id,
                        editable=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.tenant",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "audit log",
                "ordering": ["-pk"],
            },
        ),
    ]
