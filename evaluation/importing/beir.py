"""The BEIR layout: corpus.jsonl, queries.jsonl and qrels/test.tsv."""

import re
from collections import defaultdict
from collections.abc import Container

from django.conf import settings
from django.core.exceptions import ValidationError
from pydantic import BaseModel, ConfigDict, Field

from evaluation.cases import CaseSpec, Id, Text
from evaluation.importing.records import Location, RecordFile

SPLITS = ("test", "dev", "train")  # The first that is there is used.
_GRADE = re.compile(r"-?\d{1,3}", re.ASCII)


class Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Id = Field(alias="_id")
    title: Text | None = None
    text: Text


class Question(Entry):
    text: Text = Field(pattern=r"\S", max_length=settings.MAX_DESCRIPTION_CHARS)


def read_beir(top: Location) -> tuple[list[CaseSpec], list[Entry]]:
    """The questions that have a relevant text, and the corpus."""
    folder = _folder_with_corpus(top)
    splits = [folder / "qrels" / f"{split}.tsv" for split in SPLITS]
    judgements = next((each for each in splits if each.exists()), None)
    if judgements is None or not (folder / "queries.jsonl").exists():
        raise ValidationError("A BEIR set needs queries.jsonl and qrels/test.tsv by its corpus.")
    corpus = _entries(folder / "corpus.jsonl", Entry)
    questions = _entries(folder / "queries.jsonl", Question)
    cases = [
        CaseSpec(id=key, description=questions[key].text, relevant=grades)
        for key, grades in _relevant(judgements, questions, corpus).items()
    ]
    return cases, list(corpus.values())


def _folder_with_corpus(top: Location) -> Location:
    for folder in (top, *top.iterdir()):
        if folder.is_dir() and (folder / "corpus.jsonl").exists():
            return folder
    raise ValidationError("There is no corpus.jsonl in it, so it is not a BEIR set.")


def _entries(location: Location, kind: type[Entry]) -> dict[str, Entry]:
    file, entries = RecordFile(location), {}
    for line, fields in file.objects():
        if entry := file.parse(kind, line, fields):
            file.claim(line, entry.id)
            entries[entry.id] = entry
    file.check()
    return entries


def _relevant(
    location: Location, questions: Container[str], corpus: Container[str]
) -> dict[str, dict[str, int]]:
    file = RecordFile(location)
    relevant: dict[str, dict[str, int]] = defaultdict(dict)
    for line, text in enumerate(file.text.split("\n"), 1):
        match [cell.strip() for cell in text.split("\t")]:
            case cells if not any(cells) or cells[-1].lower() == "score":
                pass
            case [question, entry, grade] if _GRADE.fullmatch(grade):
                if question not in questions:
                    file.refuse(line, f"queries.jsonl has no {question[:60]!r}.")
                elif entry not in corpus:
                    file.refuse(line, f"corpus.jsonl has no {entry[:60]!r}.")
                elif int(grade) > 0:
                    relevant[question][entry] = int(grade)
            case _:
                file.refuse(line, "Give query-id, corpus-id and a whole score, parted by tabs.")
    file.check()
    return relevant
