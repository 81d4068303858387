from agents.models.calls import CachedReply, ModelCall
from agents.models.maintenance import MaintenanceSystem
from agents.models.providers import ModelPolicy, Provider, Task

__all__ = ["CachedReply", "MaintenanceSystem", "ModelCall", "ModelPolicy", "Provider", "Task"]
