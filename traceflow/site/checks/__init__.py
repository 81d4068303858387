"""The system checks that `doctor` adds to Django's. Importing this registers them."""

from traceflow.site.checks import data, machine, outside
from traceflow.site.checks.data import CHECKSUMS
from traceflow.site.checks.findings import refusal

__all__ = ["CHECKSUMS", "data", "machine", "outside", "refusal"]
