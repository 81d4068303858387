from agents.models.calls import CachedReply, ModelCall
from agents.models.hermes import Assignment, HermesAgent, RelayedCall
from agents.models.maintenance import MaintenanceSystem
from agents.models.providers import ModelPolicy, Provider, Task

__all__ = [
    "Assignment",
    "CachedReply",
    "HermesAgent",
    "MaintenanceSystem",
    "ModelCall",
    "ModelPolicy",
    "Provider",
    "RelayedCall",
    "Task",
]
