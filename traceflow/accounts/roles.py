from django.db import models


class Role(models.TextChoices):
    """Each role includes those before it. Each is also a guardian permission on the tenant."""

    VIEWER = "viewer"
    ENGINEER = "engineer"
    REVIEWER = "reviewer"
    ADMIN = "admin"

    @property
    def included(self) -> frozenset["Role"]:
        roles = list(Role)
        return frozenset(roles[: roles.index(self) + 1])
