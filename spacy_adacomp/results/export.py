"""A Doc's results as plain JSON, and as trees in bracket notation."""

from bisect import bisect_left, bisect_right
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from ..trees.brackets import Bracket, write_tree
from . import phrases, scores
from .doc_scores import DocScores
from .record import Record


def to_dict(doc: Doc, *, prefix: str = "") -> dict[str, Any]:
    """The text's sentiment, and that of its sentences and idioms, with character offsets."""
    stored = DocScores.require(doc, prefix)

    def describe(item: Doc | Span) -> dict[str, Any]:
        # spaCy would join the tokens again for each text.
        text = (
            stored.text[item.start_char : item.end_char] if isinstance(item, Span) else stored.text
        )
        return {
            "text": text,
            **({"start": item.start_char, "end": item.end_char} if isinstance(item, Span) else {}),
            "sentiment": scores.sentiment(item, prefix),
            "label": scores.sentiment_label(item, prefix),
        }

    sentences = [stored.cover(doc, *r.extent) for r in stored.records if r.n_nodes]
    return describe(doc) | {
        "sentences": [describe(sentence) for sentence in sentences],
        "idioms": [
            describe(span) | {"id": span.id_, "idiomaticity": alpha}
            for span, alpha in phrases.find_spans(doc, prefix, accepted_only=True)
        ],
    }


def to_brackets(doc: Doc, *, prefix: str = "") -> str:
    """The Doc's trees as SST writes them, one sentence a line.

    A node's label is the number of its likeliest class, from 0 for the most negative.
    Labels that have no values are numbered in the model's order.
    """
    if not isinstance(doc, Doc):
        raise TypeError(f"Expected a Doc, but got {type(doc).__name__}.")
    text = doc.text
    return "\n".join(_write(r, text) for r in DocScores.require(doc, prefix).records if r.n_nodes)


def _write(record: Record, text: str) -> str:
    classes = record.probs[: record.n_nodes].argmax(axis=1)
    if (values := record.origin.values) is not None:
        classes = np.argsort(values, kind="stable").argsort()[classes]
    starts, ends = record.leaves
    brackets = [
        Bracket(bisect_left(starts, start), bisect_right(ends, end), str(label))
        for (start, end), label in zip(record.nodes, classes, strict=True)
    ]
    return write_tree([text[start:end] for start, end in zip(starts, ends, strict=True)], brackets)
