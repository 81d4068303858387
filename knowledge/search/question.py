"""A query in the forms that each signal needs."""

from dataclasses import dataclass

from knowledge import codes
from knowledge.search import encoder, vocabulary
from knowledge.search.postings import CODE_MARK
from knowledge.search.terms import terms
from knowledge.search.values import Query

MAX_TERMS = 100  # A pasted log says what matters early, and repeats it.


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    code: str
    terms: list[str]
    code_terms: list[str]
    synonyms: vocabulary.Thesaurus
    encoded: encoder.EncodedQuery

    @classmethod
    def of(cls, query: Query) -> "Question":
        text = f"{query.error_code} {query.text}".strip()
        code = query.error_code.strip() or _code_in(query.text)
        found = list(dict.fromkeys(terms(text)))[:MAX_TERMS]
        synonyms = {it: said for it, said in vocabulary.synonyms(text).items() if it[0] in found}
        return cls(text, code, found, terms(code)[:MAX_TERMS], synonyms, encoder.encode_query(text))

    @property
    def code_keys(self) -> set[str]:
        return {CODE_MARK + key for key in codes.probes(self.code)}

    @property
    def synonym_terms(self) -> set[str]:
        return {term for others in self.synonyms.values() for other in others for term in other}


def _code_in(text: str) -> str:
    """A code typed among the words: one that is called a code, or that opens them."""
    text = text[: 10 * codes.MAX_CODE_CHARS].strip()
    if " " not in text and not text.isalpha():
        return text
    opening = [code for code in codes.leading(text, bare=False) if "_" in code]
    for code in codes.mentioned(text):
        parsed = codes.parse(code)
        if parsed.kind or (text.startswith(code) and len(parsed.letters) == 1):
            return code
    return "".join(opening[:1])
