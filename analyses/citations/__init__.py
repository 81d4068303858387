"""Checking what a person has written against the sources, sentence by sentence."""

from analyses.citations.drafts import check_citations

__all__ = ["check_citations"]
