"""Telling people and programs that a report is ready or that a decision waits."""
