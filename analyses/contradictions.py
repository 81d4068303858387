"""Where sources disagree: on a topic, a machine or a document, or anywhere in the library."""

from collections.abc import Callable, Iterator
from pathlib import PurePath

from django.db.models import Q, QuerySet

from agents.verifier import conflicts
from agents.verifier.conflicts import Conflict, Witness
from agents.verifier.conflicts.states import LASTING
from analyses import witnesses
from analyses.inquiry import Inquiry
from analyses.names import Register
from analyses.records import counted, oldest_first
from analyses.result import Mark, Point, Result, Section, Style
from analyses.subjects import Name, Subject
from knowledge.history.wording import concepts
from knowledge.models import Document, Machine, Passage
from traceflow.core.text import name_key

MOST_SHOWN = 100
_ASKING = """contradictions contradict conflicts conflicting disagree disagreements inconsistent
inconsistencies discrepancies between sources documents manuals bulletins library everything
anything anywhere whole find list show say agree limit value setting specification maximum minimum
correct right"""


def contradictions(inquiry: Inquiry) -> Result:
    register = Register.load()
    documents, machine, is_wanted = _scope(inquiry, register)
    passages = Passage.objects.filter(document__in=documents)
    heard = list(witnesses.of_passages(passages, register))
    heard += _work_orders(inquiry, heard, machine)
    if machine:
        heard = [each for each in heard if machine.key in each.machines or not each.machines]
    found = sorted(filter(is_wanted, conflicts.find(heard)), key=lambda it: -it.severity)
    remarks = [f"Read {counted(documents.count(), 'document')}; superseded ones do not count."]
    if len(found) > MOST_SHOWN:
        remarks.append(f"The {MOST_SHOWN} most severe are shown. Narrow the sources for the rest.")
    return Result.of(
        [Section(title="Found", points=tuple(map(_point, found[:MOST_SHOWN])), style=Style.PAIRED)],
        (each.evidence for each in heard),
        f"{counted(len(found), 'contradiction')} found."
        if found
        else "Nothing found: no two sources were seen to give different values, states or "
        "instructions for the same thing.",
        remarks,
    )


def _scope(
    inquiry: Inquiry, register: Register
) -> tuple[QuerySet[Document], Machine | None, Callable[[Conflict], bool]]:
    """The documents to read, the machine if one is meant, and which conflicts were asked for."""
    documents, wanted = inquiry.documents, name_key(inquiry.subject)
    names = documents.values_list("pk", "name")
    if named := {pk for pk, it in names if wanted in (name_key(it), name_key(PurePath(it).stem))}:
        return documents, None, lambda found: any(it.witness.source in named for it in found)
    subject = Subject.of(inquiry, register)
    if machine := subject.machine:
        documents = documents.filter(pk__in=Document.objects.applying_to(machine.category, machine))
    return documents, machine, lambda found: not subject.thing or _is_about(subject.thing, found)


def _is_about(topic: Name, conflict: Conflict) -> bool:
    sides = [(side.witness.evidence, side.statement.quote) for side in conflict]
    said = " ".join(f"{it.place} {it.heading} {' '.join(it.categories)} {q}" for it, q in sides)
    if topic.is_a_tag and any(topic.is_in(each.text) for each, _ in sides):
        return True
    asked = concepts(topic.words) - concepts(_ASKING)
    is_most = not topic.code and 2 * len(asked & concepts(said)) > len(asked)
    return not asked or is_most or topic.is_in(said)


def _work_orders(
    inquiry: Inquiry, papers: list[Witness], machine: Machine | None
) -> Iterator[Witness]:
    """Only those of machines that something is observed of, since no other can be disputed."""
    history = inquiry.history.filter(machine=machine) if machine else inquiry.history
    observed = {key for each in papers if conflicts.observes(each) for key in each.machines}
    denying = history.filter(Q(problem__iregex=LASTING) | Q(fix__iregex=LASTING))
    disputable = Q(machine__key__in=observed) | Q(machine__in=denying.values("machine"))
    return map(witnesses.of_entry, reversed(oldest_first(history.filter(disputable))))


def _point(conflict: Conflict) -> Point:
    doubted = [it.witness.evidence for it in conflict]
    unverified = [each.place for each in doubted if not each.trust.can_prove_a_cause]
    return Point(
        text=str(conflict),
        supporting=(conflict.one.citation,),
        contradicting=(conflict.other.citation,),
        mark=Mark[conflict.severity.name],
        note=" ".join(f"Nobody has verified {place}." for place in unverified),
    )
