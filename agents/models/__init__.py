from agents.models.calls import CachedReply, ModelCall
from agents.models.providers import ModelPolicy, Provider, Task

__all__ = ["CachedReply", "ModelCall", "ModelPolicy", "Provider", "Task"]
