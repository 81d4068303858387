"""Cutting a document's blocks into passages, each the unit that explains one fault."""

from knowledge.passages.cutting import MAX_CHARS, cut
from knowledge.passages.splitting import sentence_spans

__all__ = ["MAX_CHARS", "cut", "sentence_spans"]
