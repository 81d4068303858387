from traceflow.core.models.jobs import Job, Queue, Worker
from traceflow.core.models.owned import TenantManager, TenantOwned

__all__ = ["Job", "Queue", "TenantManager", "TenantOwned", "Worker"]
