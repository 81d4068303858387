"""Maintenance history: what happened before, and what fixed it."""

from knowledge.exports.records import WorkOrder
from knowledge.history.faults import confirm_fault, record_fault
from knowledge.history.lookup import Match, ends_on, of_machine, similar
from knowledge.history.work_orders import add_work_orders

__all__ = [
    "Match",
    "WorkOrder",
    "add_work_orders",
    "confirm_fault",
    "ends_on",
    "of_machine",
    "record_fault",
    "similar",
]
