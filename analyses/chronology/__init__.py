"""What happened to a machine, or around a fault, in the order of time."""

from analyses.chronology.timeline import chronology

__all__ = ["chronology"]
