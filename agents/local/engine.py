from collections.abc import Callable
from functools import partial

from agents import tools
from agents.case import Case
from agents.findings import Findings
from agents.local.causes import clean
from agents.local.onset import trace_back, with_signals
from agents.local.writing import write_report
from agents.report import Report
from agents.verdict import Failure

SURE = 0.8


class LocalEngine:
    def __init__(self, case: Case) -> None:
        self.case = case

    def lookups(self) -> list[Callable[[], Findings]]:
        fault, call = self.case.fault, partial(tools.call, self.case)
        return [
            partial(call, "machine_history"),
            partial(call, "search_manuals", query=fault.description, error_code=fault.error_code),
            lambda: call("similar_incidents", query=fault.description, error_code=self._code()),
        ]

    def investigate(self) -> None:
        for look_up in self.lookups():
            self.case.begin_round()
            look_up()
        trace_back(self.case)

    def diagnose(self) -> Report:
        return with_signals(self.case, write_report(self.case))

    def objections(self, report: Report) -> list[Failure]:
        return []

    def _code(self) -> str:
        """The typed code, or the one that the manuals are sure the description means."""
        if typed := self.case.fault.error_code:
            return typed
        leader = next(iter(clean(self.case.first_findings("search_manuals"))), None)
        if leader and leader.confidence >= SURE and not leader.presumed:
            return next(iter(leader.evidence.codes), "")
        return ""
