"""Renderings of a run's outcome. The page and the Markdown both show one `Layout`."""

from incidents.reports.layout import Layout, documents_cited
from incidents.reports.markdown import as_markdown

__all__ = ["Layout", "as_markdown", "documents_cited"]
