from integrations.models.notifications import Delivery, Topic, Webhook

__all__ = ["Delivery", "Topic", "Webhook"]
