"""The pieces of evidence that can be quoted alone: sentences, table rows and records."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from agents.evidence import Evidence, Record
from agents.report import Citation
from agents.verifier import vocabulary
from agents.verifier.sentences import under_headers
from knowledge.passages.splitting import sentences
from knowledge.readers.tables import SEPARATOR

_MARKER = re.compile(r"^(?:- |\d+\. )")


@dataclass(frozen=True)
class Excerpt:
    evidence: Evidence
    quote: str  # Verbatim.
    text: str  # The same as it reads alone: a row has the names of its columns.

    @property
    def citation(self) -> Citation:
        return Citation(evidence_id=self.evidence.id, quote=self.quote)

    @property
    def is_row(self) -> bool:
        return SEPARATOR in self.quote and not self.evidence.records


@lru_cache(maxsize=256)
def excerpts_of(evidence: Evidence) -> tuple[Excerpt, ...]:
    if evidence.records:
        return (Excerpt(evidence, evidence.text, _told(evidence.records[0], evidence.codes)),)
    title = evidence.heading.rpartition(" > ")[2]
    body = evidence.text.removeprefix(f"{title}\n")
    lines = zip(body.splitlines(), under_headers(body).splitlines(), strict=False)
    found = []
    for is_table, group in groupby(lines, key=lambda pair: SEPARATOR in pair[0]):
        block = list(group)
        if is_table:
            has_header = len(block) > 1 and block[1][0] != block[1][1]
            found += [Excerpt(evidence, *row) for row in block[has_header:]]
        else:
            said = (_MARKER.sub("", it) for it in sentences("\n".join(line for line, _ in block)))
            found += [Excerpt(evidence, each, " ".join(each.split())) for each in said]
    return tuple(found)


def closest_excerpts(text: str, evidence: Evidence, most: int = 3) -> list[Excerpt]:
    """The fewest that hold the words which the evidence shares with the text, best first."""
    wanted = vocabulary.terms(text)
    held = {each: vocabulary.terms(each.text) for each in excerpts_of(evidence)}
    chosen: list[Excerpt] = []
    while held and len(chosen) < most:
        best = max(held, key=lambda each: len(held[each] & wanted))
        if chosen and len(held[best] & wanted) < 2:
            break
        wanted -= held.pop(best)
        chosen.append(best)
    return chosen


def _told(record: Record, codes: tuple[str, ...]) -> str:
    day = f"On {record.day.day} {record.day:%B %Y}" if record.day else "Undated"
    problem = " ".join([*codes, record.problem]).strip()
    labelled = {f"{day}, {record.machine}": problem, "Cause": record.cause, "Fix": record.fix}
    return " ".join(f"{name}: {said.rstrip('.')}." for name, said in labelled.items() if said)
