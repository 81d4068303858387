from knowledge.models.documents import Document, Progress
from knowledge.models.machines import Category, Machine

__all__ = [
    "Category",
    "Document",
    "Machine",
    "Progress",
]
