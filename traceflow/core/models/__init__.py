from traceflow.core.models.bookings import Booking
from traceflow.core.models.jobs import Job, Queue, Worker
from traceflow.core.models.owned import TenantManager, TenantOwned

__all__ = ["Booking", "Job", "Queue", "TenantManager", "TenantOwned", "Worker"]
