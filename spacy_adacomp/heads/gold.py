"""Gold annotation, as a reference Doc holds it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Span

#: Keys of `doc.spans`. docs/training.md describes each.
SENTIMENT_KEY = "gold_sentiment"
BRACKETS_KEY = "gold_brackets"
USES_KEY = "gold_idioms"
TARGETS_KEY = "gold_targets"
ASPECTS_KEY = "gold_aspects"
EXPRESSIONS_KEY = "gold_expressions"
GOLD_KEYS = SENTIMENT_KEY, BRACKETS_KEY, USES_KEY, TARGETS_KEY, ASPECTS_KEY, EXPRESSIONS_KEY
FIGURATIVE, LITERAL = "figurative", "literal"
#: Among the targets, the label of the opinion words for the target that has the same id.
OPINION = "opinion"
#: The label of an aspect, and that of a stretch of text in which every aspect is marked.
ASPECT, MARKED = "aspect", "marked"
#: The label of a stretch in which every verbal expression is marked, and no other.
VERBS_MARKED = "verbs marked"
#: The key of `user_data` where a reader may leave a function that gives the text's arrays.
PREPARED_KEY = "adacomp_prepared"
#: Between the labels of a span that may have any of them.
EITHER = "|"


class GoldLabel(NamedTuple):
    start_char: int
    end_char: int
    labels: list[str]
    weight: float


class GoldSpan(NamedTuple):
    """A head gets these with `start` and `end` in words of the text."""

    start: int
    end: int
    label: str = ""
    id: str = ""
    value: float | None = None  # from the span group's `attrs`


def gold_spans(reference: Doc, key: str, value_key: str | None) -> list[GoldSpan]:
    """The spans under a key, in characters."""
    if not (group := reference.spans.get(key)):
        return []
    values = group.attrs.get(value_key) or [None] * len(group)
    return [
        GoldSpan(span.start_char, span.end_char, span.label_, span.id_, value)
        for span, value in zip(group, values, strict=True)
    ]


def has_gold(reference: Doc, keys: Iterable[str] = GOLD_KEYS) -> bool:
    return any(reference.spans.get(key) for key in keys)


def gold_targets(reference: Doc) -> Iterator[Span]:
    return (span for span in reference.spans.get(TARGETS_KEY, ()) if span.label_ != OPINION)


def gold_labels(reference: Doc) -> Iterator[GoldLabel]:
    if group := reference.spans.get(SENTIMENT_KEY):
        weights = group.attrs.get("weights") or [1.0] * len(group)
        for span, weight in zip(group, weights, strict=True):
            yield GoldLabel(span.start_char, span.end_char, span.label_.split(EITHER), weight)
