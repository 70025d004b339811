"""Gold annotation, as a reference Doc holds it."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Span

#: Keys of `doc.spans`. docs/training.md describes each.
SENTIMENT_KEY = "gold_sentiment"
BRACKETS_KEY = "gold_brackets"
USES_KEY = "gold_idioms"
FIGURATIVE, LITERAL = "figurative", "literal"
#: Between the labels of a span that may have any of them.
EITHER = "|"


class GoldLabel(NamedTuple):
    start_char: int
    end_char: int
    labels: list[str]
    weight: float


class GoldUse(NamedTuple):
    span: Span
    idiomaticity: float


def gold_uses(reference: Doc) -> Iterator[GoldUse]:
    if group := reference.spans.get(USES_KEY):
        values = group.attrs.get("idiomaticity") or [None] * len(group)
        for span, value in zip(group, values, strict=True):
            if span.label_ not in (FIGURATIVE, LITERAL):
                raise ValueError(
                    f"A span in {USES_KEY!r} must be {FIGURATIVE!r} or {LITERAL!r}, "
                    f"but got {span.label_!r}."
                )
            yield GoldUse(span, float(span.label_ == FIGURATIVE) if value is None else value)


def has_gold(reference: Doc) -> bool:
    return any(reference.spans.get(key) for key in (SENTIMENT_KEY, BRACKETS_KEY, USES_KEY))


def gold_labels(reference: Doc) -> Iterator[GoldLabel]:
    if group := reference.spans.get(SENTIMENT_KEY):
        weights = group.attrs.get("weights") or [1.0] * len(group)
        for span, weight in zip(group, weights, strict=True):
            yield GoldLabel(span.start_char, span.end_char, span.label_.split(EITHER), weight)
