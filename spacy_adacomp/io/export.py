"""A Doc's results as plain JSON, and as trees in bracket notation."""

from bisect import bisect_left, bisect_right
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from ..idioms.kinds import IDIOM
from ..reasons.opinions import opinion
from ..results import aspects, phrases, scores
from ..results.doc_scores import DocScores
from ..results.expressions import Found, accepted, all_found
from ..results.record import Record
from ..sentiment_scale import choose_label
from ..trees.brackets import Bracket, write_tree


def to_dict(doc: Doc, *, prefix: str = "") -> dict[str, Any]:
    """The text's sentiment, and its sentences, expressions and aspects, with their offsets."""
    stored = DocScores.require(doc, prefix)
    sentences = phrases.sentences(doc, prefix) or ()
    listed = accepted(all_found(doc, prefix))
    found = aspects.aspects(doc, prefix)
    return {
        "text": stored.text,
        **_score(doc, prefix),
        "sentences": [describe_phrase(sentence, prefix) for sentence in sentences],
        "idioms": [_describe_idiom(each, prefix) for each in listed if each.find.kind == IDIOM],
        "expressions": [
            _describe_idiom(each, prefix) | {"kind": each.find.kind} for each in listed
        ],
        "aspects": found and [describe_target(span, prefix) for span in found],
    }


def describe_phrase(span: Span, prefix: str) -> dict[str, Any]:
    """Its place, and the sentiment of its words."""
    return _place(span, prefix) | _score(span, prefix)


def _describe_idiom(found: Found, prefix: str) -> dict[str, Any]:
    span, find, alpha = found
    about = {"id": find.id, "idiomaticity": alpha, "meaning": find.meaning}
    return describe_phrase(span, prefix) | about


def describe_target(span: Span, prefix: str) -> dict[str, Any]:
    """Its place, and what the writer thinks of it."""
    phrase = opinion(span, prefix)
    return _place(span, prefix) | {
        "sentiment": aspects.target_sentiment(span, prefix),
        "label": aspects.target_label(span, prefix),
        "opinion": None if phrase is None else describe_phrase(phrase, prefix),
    }


def _place(span: Span, prefix: str) -> dict[str, Any]:
    start, end = span.start_char, span.end_char
    # `span.text` would join the tokens again.
    return {"text": DocScores.require(span.doc, prefix).text[start:end], "start": start, "end": end}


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
