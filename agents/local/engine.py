from collections.abc import Callable
from functools import partial

from agents import tools
from agents.case import Case
from agents.findings import Findings
from agents.local.writing import write_report
from agents.report import Report
from agents.verdict import Failure


class LocalEngine:
    def __init__(self, case: Case) -> None:
        self.case = case

    def lookups(self) -> list[Callable[[], Findings]]:
        fault, call = self.case.fault, partial(tools.call, self.case)
        words = {"query": fault.description, "error_code": fault.error_code}
        return [
            partial(call, "machine_history"),
            partial(call, "search_manuals", **words),
            partial(call, "similar_incidents", **words),
        ]

    def investigate(self) -> None:
        for look_up in self.lookups():
            self.case.begin_round()
            look_up()

    def diagnose(self) -> Report:
        return write_report(self.case)

    def objections(self, report: Report) -> list[Failure]:
        return []
