"""A query in the forms that each signal needs."""

import re
from dataclasses import dataclass

from knowledge import codes
from knowledge.search import encoder, spelling, vocabulary
from knowledge.search.postings import CODE_MARK
from knowledge.search.terms import terms
from knowledge.search.values import Query

MAX_TERMS = 100  # A pasted log says what matters early, and repeats it.


@dataclass(frozen=True, slots=True)
class Question:
    text: str  # The code and the description.
    description: str  # With its spelling repaired.
    code: str
    terms: list[str]
    code_terms: list[str]
    synonyms: vocabulary.Thesaurus
    encoded: encoder.EncodedQuery

    @classmethod
    def of(cls, query: Query) -> "Question":
        typed = f"{query.error_code} {query.text}".strip()
        synonyms = vocabulary.synonyms(typed)
        description = spelling.repair(query.text, {term for it in synonyms for term in it})
        text = f"{query.error_code} {description}".strip()
        if text != typed:
            synonyms = vocabulary.synonyms(text)
        code = query.error_code.strip() or _code_in(query.text)
        found = list(dict.fromkeys(terms(text)))[:MAX_TERMS]
        return cls(
            text=text,
            description=description,
            code=code,
            terms=found,
            code_terms=terms(code)[:MAX_TERMS],
            synonyms={phrase: others for phrase, others in synonyms.items() if phrase[0] in found},
            encoded=encoder.encode_query(text),
        )

    @property
    def code_keys(self) -> set[str]:
        return {CODE_MARK + key for key in codes.probes(self.code)}

    @property
    def synonym_terms(self) -> set[str]:
        return {term for others in self.synonyms.values() for other in others for term in other}


def _code_in(text: str) -> str:
    """A code typed among the words: one that is called a code, or that opens them."""
    text = text[: 10 * codes.MAX_CODE_CHARS].strip()
    if " " not in text and re.search(r"[\d_]", text):
        return text
    opening = [code for code in codes.leading(text, bare=False) if "_" in code]
    for code in codes.mentioned(text):
        parsed = codes.parse(code)
        if parsed.kind or (text.startswith(code) and len(parsed.letters) == 1):
            return code
    return "".join(opening[:1])
