from integrations.chat import admin as chat
from integrations.notifications import admin as notifications

__all__ = ["chat", "notifications"]
