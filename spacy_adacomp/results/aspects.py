"""Sentiment towards any span, and the aspects as Spans. These are the extensions' getters."""

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span, Token

from .doc_scores import DocScores
from .targets import TARGET_LABELS, find_aspects, has_aspects, has_targets, target_probs

TARGET_SIGNS = dict(zip(TARGET_LABELS, (-1, 0, 1), strict=True))
_NEUTRAL = np.array([0.0, 1.0, 0.0])


def score_and_label(probs: NDArray[np.floating] | None) -> tuple[float | None, str | None]:
    """The likeliest label cannot contradict this score: it is on its side, or else neutral."""
    if probs is None:
        return None, None
    negative, _, positive = probs.tolist()
    return positive - negative, TARGET_LABELS[probs.argmax()]


def _probs(item: Span | Token, prefix: str) -> NDArray[np.floating] | None:
    scores = DocScores.of(item.doc, prefix)
    if scores is None or (parts := scores.parts_of(item)) is None:
        return None
    if not parts and has_targets(scores.records[0]):
        return _NEUTRAL
    return target_probs(parts)


def target_sentiment(item: Span | Token, prefix: str) -> float | None:
    return score_and_label(_probs(item, prefix))[0]


def target_label(item: Span | Token, prefix: str) -> str | None:
    return score_and_label(_probs(item, prefix))[1]


def aspects(doc: Doc, prefix: str) -> list[Span] | None:
    scores = DocScores.of(doc, prefix)
    if scores is None or not any(map(has_aspects, scores.records)):
        return None
    found: list[Span] = []
    for record in scores.records:
        for extent, _ in find_aspects(record):
            span = scores.cover(doc, *extent)
            # A later merge can bring two aspects into one token.
            if not found or found[-1].end <= span.start:
                span.label_ = target_label(span, prefix) or ""
                found.append(span)
    return found
