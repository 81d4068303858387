import uuid

from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "queue",
                    models.CharField(
                        choices=[("diagnosis", "Diagnosis"), ("ingestion", "Ingestion")]
                    ),
                ),
                ("seen_at", models.DateTimeField()),
            ],
        ),
    ]
