"""The calls that find the symptom, then what came before it, then what is written of that."""

from collections.abc import Iterator
from functools import partial

from agents import tools
from agents.case import Case
from agents.findings import Findings
from agents.local.onset.scene import Scene
from agents.local.onset.suspects import suspects_in
from agents.tools import signals
from knowledge.readers.signals.values import SignalKind

QUERY_CHARS = 600


def trace_back(case: Case) -> list[Findings]:
    return list(_calls(case)) if signals.are_in_scope(case.fault) else []


def _calls(case: Case) -> Iterator[Findings]:
    call, said = partial(tools.call, case), Scene(case).said
    yield call("search_logs", query=f"{case.fault.machine} {said}")
    yield call("query_metrics", query=f"{case.fault.machine} {said}")
    symptom = Scene(case).symptom
    around = symptom.signal.at.isoformat() if symptom and symptom.signal.at else ""
    if around:
        yield call("search_logs", around=around)
        yield call("query_metrics", around=around)
    departures = sorted(Scene(case).episode, key=lambda it: -it.weight)
    seen = " ".join([*dict.fromkeys(it.signal.name for it in departures)])[:QUERY_CHARS]
    yield call("get_deployment", query=f"{said} {seen}", around=around)
    refs = (ref for it in Scene(case).of_kind(SignalKind.CHANGE)[:3] for ref in it.signal.refs)
    versions = " ".join(ref if len(ref) == 7 and ref.isalnum() else f"v{ref}" for ref in refs)
    yield call("get_git_diff", query=f"{said} {seen} {versions}", around=around)
    scene = Scene(case)
    suspects = suspects_in(case, scene)
    likeliest = " ".join(each.quote for it in suspects[:1] for each in it.citations[:3])
    if scene.symptom or suspects:
        yield call("search_docs", query=f"{said} {likeliest[:QUERY_CHARS]} {seen}".strip())
    if suspects:
        yield call("search_code", query=likeliest[:QUERY_CHARS])
