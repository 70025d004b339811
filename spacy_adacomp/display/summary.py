"""The figures of a report, gathered from annotations one at a time."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..results.aspects import TARGET_SIGNS
from .tally import Count, Tally
from .wording import folded, one_line

#: The histogram's bins, from -1 to 1. One is centred on 0.
N_BINS = 21
_N_EXAMPLES = 2
#: In characters: the most that is kept of a phrase, and of the text on each side of an idiom.
_LONGEST, _CONTEXT = 120, 70


class Example(NamedTuple):
    before: str
    idiom: str
    after: str


@dataclass(slots=True)
class IdiomCount(Count):
    examples: tuple[Example, ...] = ()


@dataclass(slots=True)
class TermCount(Count):
    """Counts every mention. The mean is of their target scores, or else of their opinions."""

    signs: Counter[int] = field(default_factory=Counter)


class Summary:
    """Of a corpus, or of one group of its texts. Each tally holds up to `capacity` keys."""

    def __init__(self, capacity: int) -> None:
        self.texts = Count()
        self.histogram = [0] * N_BINS
        self.n_off_scale = 0
        self.n_with_idioms = 0
        self.labels: Tally[str, Count] = Tally(Count, capacity)
        #: Under the sign of their sentiment.
        self.phrases: dict[int, Tally[str, Count]] = {s: Tally(Count, capacity) for s in (1, -1)}
        self.idioms: Tally[str, IdiomCount] = Tally(IdiomCount, capacity)
        self.terms: Tally[str, TermCount] = Tally(TermCount, capacity)
        #: Under their term, their sign and their words.
        self.opinions: Tally[tuple[str, int, str], Count] = Tally(Count, capacity)

    def add(self, annotation: Mapping[str, Any]) -> None:
        """Count a row in the form that `io.annotations.read_annotation` gives."""
        sentiment = annotation["sentiment"]
        self.texts.add(sentiment)
        self.labels.add(annotation["label"][:_LONGEST], sentiment)
        if sentiment is not None:
            self.histogram[round((max(-1, min(1, sentiment)) + 1) / 2 * (N_BINS - 1))] += 1
            self.n_off_scale += abs(sentiment) > 1.001

        for phrase in annotation["key_phrases"]:
            if sign := _sign(phrase):
                self.phrases[sign].add(_phrase_key(phrase["text"]), phrase["sentiment"])

        self.n_with_idioms += bool(annotation["idioms"])
        for idiom in annotation["idioms"]:
            entry = self.idioms.add(idiom["id"][:_LONGEST], idiom["sentiment"])
            if len(entry.examples) < _N_EXAMPLES:
                example = _example(annotation["text"], idiom)
                entry.examples += () if example in entry.examples else (example,)

        for mention in annotation["opinions"]:
            name, opinion = mention["term"][:_LONGEST], mention["opinion"] or {"sentiment": None}
            if mention["label"] is None:  # from a model with no target head
                score, sign = opinion["sentiment"], _sign(opinion)
            else:
                score, sign = mention["sentiment"], TARGET_SIGNS[mention["label"]]
            self.terms.add(name, score).signs[sign] += 1
            if sign and mention["opinion"]:
                self.opinions.add((name, sign, _phrase_key(opinion["text"])), opinion["sentiment"])

    @property
    def slack(self) -> int:
        """The most by which a count may be low."""
        tallies: list[Tally[Any, Any]] = [self.labels, self.idioms, self.terms, self.opinions]
        tallies += self.phrases.values()
        return max(tally.slack for tally in tallies)

    def commonest_opinions(self, most: int) -> dict[tuple[str, int], list[tuple[str, int]]]:
        """For each term and sign, some phrases with their counts."""
        found: dict[tuple[str, int], list[tuple[str, int]]] = {}
        for (term, sign, phrase), entry in self.opinions.ranked():
            if len(phrases := found.setdefault((term, sign), [])) < most:
                phrases.append((phrase, entry.count))
        return found


def _sign(phrase: Mapping[str, Any]) -> int:
    sentiment = phrase["sentiment"] or 0
    return (sentiment > 0) - (sentiment < 0)


def _phrase_key(text: str) -> str:
    """One spelling for "Great food!" and "great  food"."""
    text = folded(text)
    trimmed = text.strip(" .,!?")
    return (trimmed or text)[:_LONGEST]


def _example(text: str, idiom: Mapping[str, Any]) -> Example:
    start, words = idiom.get("start"), idiom["text"]
    if not (isinstance(start, int) and start >= 0 and text.startswith(words, start)):
        start = text.find(words)  # a spreadsheet may have changed the text's line ends
    if start < 0:
        return Example("", one_line(words, _LONGEST), "")
    before, after = text[:start], text[start + len(words) :]
    if len(before) > _CONTEXT:
        before = "…" + before[-_CONTEXT:].split(" ", 1)[-1]
    if len(after) > _CONTEXT:
        after = after[:_CONTEXT].rsplit(" ", 1)[0] + "…"
    return Example(before, one_line(words, _LONGEST), after)
