"""What the texts praise and complain about."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..analysis.mentions import named_mentions
from ..analysis.topics import Topics
from ..display.wording import phrase_key
from ..reasons.cues import NEGATIONS
from ..results.aspects import TARGET_SIGNS
from ..text.closed_classes import FUNCTION_WORDS
from .quotes import BestQuotes, Quote
from .tally import Count, Tally

#: Of a row's spellings, and of its opinions on each side, at most so many are counted.
_CAPACITY = 60
#: A review loses this much merit for each 1,000 characters, since a short one is quicker to read.
_LENGTH_COST = 0.25


class Mention(NamedTuple):
    key: str
    name: str
    sign: int
    fields: Mapping[str, Any]


def find_mentions(annotation: Mapping[str, Any], topics: Topics) -> list[Mention]:
    named = named_mentions(annotation["text"], annotation["aspects"], annotation["opinions"])
    return [
        Mention(key, name, mention_sign(fields), fields)
        for name, fields in named
        if (key := topics.key(name, is_term="term" in fields))
    ]


def mention_sign(mention: Mapping[str, Any]) -> int:
    """A model with no target head gives only the opinion."""
    if mention["label"] is not None:
        return TARGET_SIGNS[mention["label"]]
    sentiment = (mention["opinion"] or {}).get("sentiment") or 0
    return (sentiment > 0) - (sentiment < 0)


@dataclass(slots=True)
class TopicCount(Count):
    """Each count is of texts. One that both praises and complains counts on both sides."""

    term: str | None = None
    signs: Counter[int] = field(default_factory=Counter)
    by_period: Counter[tuple[int, int]] = field(default_factory=Counter)  # and sign
    spellings: Tally[str, Count] = field(default_factory=lambda: Tally(Count, _CAPACITY))
    opinions: dict[int, Tally[str, Count]] = field(default_factory=dict)
    quotes: dict[int, BestQuotes] = field(default_factory=dict)


class TopicRow(NamedTuple):
    name: str
    entry: TopicCount


class TopicTally:
    def __init__(self, topics: Topics, capacity: int, n_quotes: int) -> None:
        self._topics, self._n_quotes = topics, n_quotes
        self.tally: Tally[str, TopicCount] = Tally(TopicCount, capacity)

    def add(self, text: str, mentions: list[Mention], period: int | None) -> None:
        by_key = defaultdict(list)
        for mention in mentions:
            by_key[mention.key].append(mention)
        for key, group in by_key.items():
            entry = self.tally.add(key, None)
            entry.term = entry.term or group[0].fields.get("term")
            for spelling in dict.fromkeys(map(_spelling, group)):
                entry.spellings.add(spelling, None)
            for sign in {mention.sign for mention in group} - {0} or {0}:
                entry.signs[sign] += 1
                if period is not None:
                    entry.by_period[period, sign] += 1
                if sign:
                    self._add_evidence(
                        entry, text, [m.fields for m in group if m.sign == sign], sign
                    )

    def _add_evidence(
        self, entry: TopicCount, text: str, mentions: list[Mapping[str, Any]], sign: int
    ) -> None:
        if sign not in entry.opinions:
            entry.opinions[sign] = Tally(Count, _CAPACITY)
            entry.quotes[sign] = BestQuotes(self._n_quotes)
        opinions = [each["opinion"] for each in mentions if each["opinion"]]
        for words, opinion in {phrase_key(each["text"]): each for each in opinions}.items():
            if words not in NEGATIONS and words not in FUNCTION_WORDS:  # alone, these say nothing
                entry.opinions[sign].add(words, opinion["sentiment"])
        strength = max(abs(each["sentiment"] or 0) for each in mentions)
        merit = strength + bool(opinions) - _LENGTH_COST * len(text) / 1000
        if entry.quotes[sign].wants(merit):
            marks = [(each, "aspect") for each in mentions] + [(o, "opinion") for o in opinions]
            entry.quotes[sign].add(merit, Quote.of(text, marks))

    def rows(self) -> Iterator[TopicRow]:
        """The most mentioned first, each under the user's name or its commonest spelling."""
        for key, entry in self.tally.ranked():
            spelling = next((name for name, _ in entry.spellings.ranked()), key)
            yield TopicRow(self._topics.names.get(key) or entry.term or spelling, entry)

    def top(self, sign: int, most: int) -> list[TopicRow]:
        rows = [row for row in self.rows() if row.entry.signs[sign]]
        return sorted(rows, key=lambda row: (-row.entry.signs[sign], row.entry.count))[:most]


def _spelling(mention: Mention) -> str:
    words = mention.fields.get("text") if "term" in mention.fields else None
    return phrase_key(words if isinstance(words, str) else mention.name)
