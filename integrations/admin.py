from integrations.notifications import admin as notifications

__all__ = ["notifications"]
