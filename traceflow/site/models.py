"""What the installation keeps about itself. None of it belongs to a tenant."""

from django.db import models


class KeyFingerprint(models.Model):
    """The one row by which a process can tell that its SECRET_KEY is this database's."""

    id = models.SmallIntegerField(primary_key=True, default=1)
    digest = models.CharField()


class Counter(models.Model):
    """A running total, kept here so that every process adds to it and reports the same."""

    pk = models.CompositePrimaryKey("name", "labels")
    name = models.CharField()
    labels = models.JSONField()
    value = models.FloatField()
