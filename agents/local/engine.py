from agents import tools
from agents.case import Case
from agents.local.writing import write_report
from agents.report import Report


class LocalEngine:
    def __init__(self, case: Case) -> None:
        self.case = case

    def investigate(self) -> None:
        case, fault = self.case, self.case.fault
        case.begin_round()
        tools.call(case, "machine_history")
        case.begin_round()
        tools.call(case, "search_manuals", query=fault.description, error_code=fault.error_code)
        case.begin_round()
        tools.call(case, "similar_incidents", query=fault.description, error_code=fault.error_code)

    def diagnose(self) -> Report:
        return write_report(self.case)
