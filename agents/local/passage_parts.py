"""Telling a passage's steps from its explanation, keeping every sentence whole and verbatim."""

import re
from dataclasses import dataclass

from agents.evidence import Evidence
from agents.verifier import is_quoted
from knowledge.passages.splitting import sentences

_VERBS = (
    "add adjust align allow apply avoid bleed calibrate call change check clean clear close "
    "compare configure confirm connect consider contact cool correct cut cycle decrease disable "
    "disconnect drain dry enable ensure examine fill fit fix flush follow grease increase inspect "
    "install isolate keep lengthen let look loosen lower lubricate make measure monitor move open "
    "press raise read realign reboot recalibrate recharge reconnect record reduce refill refit "
    "reformat reinstall release reload remove renew repair repeat replace reseat reset restart "
    "restore retighten retry review run secure select set shorten start stop switch tension test "
    "tighten top try turn unload unplug update upgrade use verify wait wipe"
)
_INSTRUCTION = re.compile(
    r"(?:(?:if|when|to|in|after|before|once|otherwise|alternatively)\b[^,]{0,200}, )?"
    r"(?:(?:please|then|first|next|also|always|never|do not|simply|just),? )*"
    rf"(?:{'|'.join(_VERBS.split())}) (?!(?:\w+ )?(?:is|are|was|were|has|failed)\b|of\b)"
    r"|.{0,120}\b(?:(?:you|users?) (?:should|must|need to|have to)|make sure|we recommend"
    r"|recommended|(?:solution|fix|workaround) is to)\b",
    re.IGNORECASE,
)
_REMEDY = re.compile(r"remed|solution|action|fix|correcti|resolution|what to do|repair", re.I)
_NUMBER = re.compile(r"\d+\. ")
_MARKER = re.compile(r"^(?:- |[a-z_]+: )")  # A bullet, or the name of a data record's field.
_SHORTEST_SENTENCE = 4


@dataclass(frozen=True)
class Parts:
    explanation: list[str]
    steps: list[str]


def parts_of(evidence: Evidence) -> Parts:
    """Lines of listings and halves of sentences are left out: they make poor claims."""
    parts = _all_parts(evidence)
    return Parts(
        [each for each in parts.explanation if is_quoted(each, evidence)],
        [each for each in parts.steps if is_quoted(each, evidence)],
    )


def _all_parts(evidence: Evidence) -> Parts:
    title = evidence.heading.rpartition(" > ")[2]
    lines = [line for line in evidence.text.splitlines() if line not in (title, *evidence.notices)]
    if len(lines) == 2 and lines[0].count(" | ") == lines[1].count(" | ") > 0:
        return _row_parts(*(line.split(" | ") for line in lines))
    numbered = [
        _with_what_it_introduces(lines, position)
        for position, line in enumerate(lines)
        if _NUMBER.match(line)
    ]
    prose = _prose_parts([line for line in lines if not _NUMBER.match(line)])
    return Parts(prose.explanation, numbered or prose.steps)


def _row_parts(header: list[str], cells: list[str]) -> Parts:
    remedies = [cell for name, cell in zip(header, cells, strict=True) if _REMEDY.search(name)]
    others = _prose_parts([cell for cell in cells if cell not in remedies])
    steps = [sentence for cell in remedies for sentence in sentences(cell)]
    return Parts(others.explanation, steps or others.steps)


def _prose_parts(lines: list[str]) -> Parts:
    parts = Parts([], [])
    for position, line in enumerate(lines):
        for sentence in sentences(_MARKER.sub("", line)):
            if _INSTRUCTION.match(sentence):
                introduces = sentence.endswith(":") and position + 1 < len(lines)
                parts.steps.append(f"{sentence}\n{lines[position + 1]}" if introduces else sentence)
            elif len(sentence.split()) >= _SHORTEST_SENTENCE and not sentence.endswith(":"):
                parts.explanation.append(sentence)
    return parts


def _with_what_it_introduces(lines: list[str], position: int) -> str:
    step = lines[position].partition(" ")[2]
    following = lines[position + 1 : position + 2]
    if step.endswith(":") and following and not _NUMBER.match(following[0]):
        return f"{step}\n{following[0]}"
    return step
