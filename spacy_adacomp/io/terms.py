"""Finding the mentions of a user's terms."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..idioms.inflection import noun_forms

# Not spaCy's tokens: it reads "screen.<br" as one. Spaces and hyphens only part the words.
_WORD = re.compile(r"[\w\u0300-\u036f]+|[^\w\s\-\u2010\u2011]")


def _key(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold().replace("\u2019", "'")


class TermFinder:
    """Matches whole words in any letter case, and their plural. The longest term wins."""

    def __init__(self, terms: Iterable[str] | Mapping[str, str]) -> None:
        """A mapping gives each term the name of its group."""
        if isinstance(terms, str):
            raise ValueError(f"Expected a list of terms, but got the string {terms!r}.")
        self._terms: dict[tuple[str, ...], str] = {}
        for term in terms:
            if not (isinstance(term, str) and re.search(r"\w", term)):
                raise ValueError(f"A term must be a string with a word, but got {term!r}.")
            name = terms[term] if isinstance(terms, Mapping) else term
            self._terms.setdefault(tuple(map(_key, _WORD.findall(term))), name)
        for (*first, last), term in list(self._terms.items()):
            for form in noun_forms(last):
                self._terms.setdefault((*first, form), term)
        self._lengths = sorted(set(map(len, self._terms)))

    def __call__(self, doc: Doc) -> list[Span]:
        """The mentions in order, each labelled with its term or group."""
        words = list(_WORD.finditer(doc.text))
        keys = tuple(_key(word[0]) for word in words)
        mentions = [
            doc.char_span(words[i].start(), words[i + n - 1].end(), term, alignment_mode="expand")
            for n in self._lengths
            for i in range(len(keys) - n + 1)
            if (term := self._terms.get(keys[i : i + n]))
        ]
        return filter_spans(filter(None, mentions))
