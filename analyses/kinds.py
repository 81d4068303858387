from django.db import models


class Kind(models.TextChoices):
    ASK = "ask", "Question"
    CHRONOLOGY = "chronology"
    PROFILE = "profile"
    CONTRADICTIONS = "contradictions"
    MEMO = "memo"
    CITATION_CHECK = "citation_check", "Citation check"
