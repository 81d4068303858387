from traceflow.core.jobs.running import submit, wait_for

__all__ = ["submit", "wait_for"]
