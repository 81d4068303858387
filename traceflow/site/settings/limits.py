"""Every limit that users can meet. Each can be set in the environment under its own name."""

from traceflow.site.settings.environment import env

MAX_DESCRIPTION_CHARS = env.int("MAX_DESCRIPTION_CHARS", 10_000)  # Room for a pasted log.
MAX_INVESTIGATOR_ROUNDS = env.int("MAX_INVESTIGATOR_ROUNDS", 6)
MAX_JOB_ATTEMPTS = env.int("MAX_JOB_ATTEMPTS", 3)
MAX_LOGIN_FAILURES = env.int("MAX_LOGIN_FAILURES", 5)
MAX_UPLOAD_MB = env.int("MAX_UPLOAD_MB", 500)  # A scanned 3,000-page manual is about 200.

JOB_TIMEOUT_SECONDS = {
    "diagnosis": env.int("DIAGNOSIS_TIMEOUT_SECONDS", 900),
    "ingestion": env.int("INGESTION_TIMEOUT_SECONDS", 6 * 3600),  # OCR takes seconds a page.
}
