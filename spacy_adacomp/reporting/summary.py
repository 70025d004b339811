"""The figures of a corpus or a group, gathered from annotations one at a time."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..analysis.topics import Topics
from ..display.wording import LONGEST_KEY, phrase_key
from ..idioms.kinds import IDIOM
from .aspects import Mention, TopicTally, mention_sign
from .quotes import Quote
from .tally import Count, Tally

#: The histogram's bins, from -1 to 1. One is centred on 0.
N_BINS = 21
_N_EXAMPLES, _EXAMPLE_CHARACTERS = 2, 150


@dataclass(slots=True)
class ExpressionCount(Count):
    kind: str = IDIOM
    meaning: str | None = None
    examples: tuple[Quote, ...] = ()


@dataclass(slots=True)
class TermCount(Count):
    """Counts every mention. The mean is of their target scores, or else of their opinions."""

    signs: Counter[int] = field(default_factory=Counter)


class Summary:
    """Each tally holds up to `capacity` keys. That of aspects, whose entries are large, a fifth."""

    def __init__(self, topics: Topics, capacity: int, n_quotes: int) -> None:
        self.texts = Count()
        self.histogram = [0] * N_BINS
        self.n_off_scale = 0
        self.n_with_idioms = 0
        self.labels: Tally[str, Count] = Tally(Count, capacity)
        self.aspects = TopicTally(topics, capacity // 5, n_quotes)
        #: Under the sign of their sentiment.
        self.phrases: dict[int, Tally[str, Count]] = {s: Tally(Count, capacity) for s in (1, -1)}
        self.idioms: Tally[str, ExpressionCount] = Tally(ExpressionCount, capacity)
        self.other_expressions: Tally[str, ExpressionCount] = Tally(ExpressionCount, capacity)
        self.terms: Tally[str, TermCount] = Tally(TermCount, capacity)
        #: Under their term, their sign and their words.
        self.opinions: Tally[tuple[str, int, str], Count] = Tally(Count, capacity)

    def add(
        self, annotation: Mapping[str, Any], mentions: list[Mention], period: int | None
    ) -> None:
        sentiment = annotation["sentiment"]
        self.texts.add(sentiment)
        self.labels.add(annotation["label"][:LONGEST_KEY], sentiment)
        if sentiment is not None:
            self.histogram[round((max(-1, min(1, sentiment)) + 1) / 2 * (N_BINS - 1))] += 1
            self.n_off_scale += abs(sentiment) > 1.001
        self.aspects.add(annotation["text"], mentions, period)
        for phrase in annotation["key_phrases"]:
            if score := phrase["sentiment"]:
                self.phrases[1 if score > 0 else -1].add(phrase_key(phrase["text"]), score)
        self.n_with_idioms += bool(annotation["idioms"])
        for expression in annotation["expressions"]:
            self._add_expression(annotation["text"], expression)
        for mention in annotation["opinions"]:
            self._add_term(mention)

    def _add_expression(self, text: str, expression: Mapping[str, Any]) -> None:
        tally = self.idioms if expression["kind"] == IDIOM else self.other_expressions
        entry = tally.add(expression["id"][:LONGEST_KEY], expression["sentiment"])
        entry.kind = expression["kind"][:LONGEST_KEY]
        if isinstance(meaning := expression.get("meaning"), str):
            entry.meaning = meaning[: 2 * LONGEST_KEY]
        if len(entry.examples) < _N_EXAMPLES:
            example = Quote.of(text, [(expression, "idiom")], _EXAMPLE_CHARACTERS)
            entry.examples += () if example in entry.examples else (example,)

    def _add_term(self, mention: Mapping[str, Any]) -> None:
        name, opinion, sign = (
            mention["term"][:LONGEST_KEY],
            mention["opinion"],
            mention_sign(mention),
        )
        scored = mention if mention["label"] or not opinion else opinion
        self.terms.add(name, scored["sentiment"]).signs[sign] += 1
        if sign and opinion:
            self.opinions.add((name, sign, phrase_key(opinion["text"])), opinion["sentiment"])

    @property
    def slack(self) -> int:
        """The most by which a count may be low."""
        tallies: list[Tally[Any, Any]] = [self.labels, self.idioms, self.terms, self.opinions]
        tallies += [self.other_expressions, self.aspects.tally, *self.phrases.values()]
        return max(tally.slack for tally in tallies)

    def commonest_opinions(self, most: int) -> dict[tuple[str, int], list[tuple[str, int]]]:
        """For each term and sign, some phrases with their counts."""
        found: dict[tuple[str, int], list[tuple[str, int]]] = {}
        for (term, sign, phrase), entry in self.opinions.ranked():
            if len(phrases := found.setdefault((term, sign), [])) < most:
                phrases.append((phrase, entry.count))
        return found
