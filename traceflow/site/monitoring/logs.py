"""One JSON object a line, with the tenant and the job that it is about."""

import json
import logging
from datetime import UTC, datetime

from traceflow.core.observing import active_job
from traceflow.core.redaction import redact
from traceflow.core.tenancy import active_tenant


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": redact(record.getMessage()),  # Before escaping, which would disguise a key.
        }
        if tenant_id := active_tenant.get():
            line["tenant_id"] = tenant_id
        if job := active_job.get():
            kind, job_id = job
            line[f"{kind}_id"] = str(job_id)
        if record.exc_info:
            line["exception"] = redact(self.formatException(record.exc_info))
        return json.dumps(line)
