"""A Doc's results as plain JSON, and as trees in bracket notation."""

from bisect import bisect_left, bisect_right
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from ..sentiment_scale import choose_label
from ..trees.brackets import Bracket, write_tree
from . import phrases, scores
from .doc_scores import DocScores
from .record import Record


def to_dict(doc: Doc, *, prefix: str = "") -> dict[str, Any]:
    """The text's sentiment, and that of its sentences and idioms, with character offsets."""
    stored = DocScores.require(doc, prefix)

    def describe(span: Span) -> dict[str, Any]:
        start, end = span.start_char, span.end_char
        # `span.text` would join the tokens again.
        return {"text": stored.text[start:end], "start": start, "end": end, **_score(span, prefix)}

    return {
        "text": stored.text,
        **_score(doc, prefix),
        "sentences": [describe(sentence) for sentence in phrases.sentences(doc, prefix) or ()],
        "idioms": [
            describe(span) | {"id": span.id_, "idiomaticity": alpha}
            for span, alpha in phrases.find_spans(doc, prefix, accepted_only=True)
        ],
    }


def _score(item: Doc | Span, prefix: str) -> dict[str, Any]:
    return {
        "sentiment": scores.sentiment(item, prefix),
        "label": scores.sentiment_label(item, prefix),
    }


def to_brackets(doc: Doc, *, prefix: str = "") -> str:
    """The Doc's trees as SST writes them, one sentence a line.

    A node's label is the number of its `sentiment_label`, from 0 for the most negative.
    Labels that have no values are numbered in the model's order.
    """
    if not isinstance(doc, Doc):
        raise TypeError(f"Expected a Doc, but got {type(doc).__name__}.")
    text = doc.text
    return "\n".join(_write(r, text) for r in DocScores.require(doc, prefix).records if r.n_nodes)


def _write(record: Record, text: str) -> str:
    values = record.origin.values
    classes = [choose_label(probs, values) for probs in record.probs[: record.n_nodes].tolist()]
    if values is not None:
        classes = np.argsort(values, kind="stable").argsort()[classes].tolist()
    starts, ends = record.leaves
    brackets = [
        Bracket(bisect_left(starts, start), bisect_right(ends, end), str(label))
        for (start, end), label in zip(record.nodes, classes, strict=True)
    ]
    return write_tree([text[start:end] for start, end in zip(starts, ends, strict=True)], brackets)
