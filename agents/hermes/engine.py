from agents import tools
from agents.events import EventType
from agents.hermes.delegation import Delegation
from agents.journal import StepKind
from agents.llm import ModelEngine, Unavailable
from agents.llm.answers import TRIES, Unusable, parse
from agents.llm.calls import Exchange
from agents.llm.diagnostician import Diagnosis
from agents.llm.exhibits import Exhibits
from agents.llm.gateway import Gateway
from agents.models import HermesAgent
from agents.status import Status, Stop
from traceflow.core.errors import Explained

SEARCHES = (StepKind.TOOL, StepKind.MEMORY)


class HermesEngine(ModelEngine):
    """Hermes searches and diagnoses in one go. The writing and the guards are any model's."""

    exchange: Exchange | None = None
    why_not = ""

    def search_further(self) -> None:
        self._replay_searches()
        try:
            self.exchange = self.case.step(StepKind.MODEL, "hermes", self._delegate, Exchange)
        except Unavailable as error:  # The model policy forbids it.
            self.why_not = str(error)

    def diagnosis(self) -> tuple[Diagnosis, str]:
        if not self.exchange:
            raise Unavailable(self.why_not)
        return parse(self.exchange.reply, Diagnosis), self.exchange.calls[-1].model

    def _replay_searches(self) -> None:
        """A resumed run gets back what Hermes had found, in order and so under the same labels."""
        steps = [each for each in self.case.journal.steps if each.phase is Status.INVESTIGATING]
        for step in [each for each in steps if each.kind in SEARCHES][len(self.case.findings) :]:
            self.case.begin_round()
            self.exhibits.add([tools.call(self.case, step.name, **step.arguments)])

    def _delegate(self) -> Exchange:
        if not (agent := HermesAgent.objects.first()):
            raise Unavailable("This plant no longer has a Hermes Agent.")
        return _ask(agent, self.gateway, self.exhibits)


def try_connection(agent: HermesAgent) -> str:
    """A whole run on an empty fault, since only that shows that Hermes can call back."""
    gateway = Gateway.outside_a_run()
    try:
        exchange = _ask(agent, gateway, Exhibits(gateway.case))
    except Stop as stop:
        raise Explained(stop) from None
    seconds = exchange.calls[-1].milliseconds / 1000
    return f"Hermes has no toolset on, called TraceFlow over MCP and answered in {seconds:.1f} s."


def _ask(agent: HermesAgent, gateway: Gateway, exhibits: Exhibits) -> Exchange:
    """An unusable reply fails the step, or a resumed run would only get it back."""
    case, remark = gateway.case, ""
    for _ in range(TRIES):
        reply = Delegation(agent, gateway, exhibits).run(remark)
        try:
            parse(reply, Diagnosis)
        except Unusable as problem:
            case.emit(EventType.MODEL_REJECTED, f"{agent.model}: {problem}")
            remark = f"An earlier try failed. {problem}"
        else:
            return Exchange(reply=reply, calls=tuple(gateway.budget.calls))
    why = f"Hermes gave no usable reply in {TRIES} tries."
    case.emit(EventType.AGENT_FAILED, why)
    raise Explained(why)
