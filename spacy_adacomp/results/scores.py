"""The scores of any Doc, Span or Token. These are the extensions' getters."""

from bisect import bisect_left, bisect_right
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span, Token

from ..sentiment_scale import leans, opinion_weights
from .doc_scores import DocScores, Piece
from .record import Record


class Selection(NamedTuple):
    """The annotated words of a Doc, Span or Token."""

    doc: Doc
    view: DocScores
    pieces: list[Piece]

    def rows(self) -> list[tuple[Record, int]]:
        return [self.view.row(piece) for piece in self.pieces]

    @property
    def fields(self) -> dict[str, Any]:
        return (self.pieces[0].record if self.pieces else self.view.records[0]).fields


def select(item: Doc | Span | Token, prefix: str) -> Selection | None:
    """None if the component has not seen these words."""
    doc = item.doc
    if (view := DocScores.of(doc, prefix)) is None:
        return None
    if isinstance(item, Token):
        pieces = view.pieces(item.idx, item.idx + len(item))
    else:
        span = item[:] if isinstance(item, Doc) else item
        pieces = view.pieces(span.start_char, span.end_char) if len(span) else []
    return None if pieces is None else Selection(doc, view, pieces)


def _stored(item: Doc | Span | Token, prefix: str) -> tuple[Record, int] | None:
    """A short cut past `select`, for a Span that has a row."""
    if isinstance(item, Span) and len(item) and (view := DocScores.of(item.doc, prefix)):
        return view.stored(item.start_char, item.end_char)
    return None


def _probs(selection: Selection) -> NDArray[np.floating]:
    rows, values = selection.rows(), selection.fields["values"]
    if len(rows) == 1:
        return rows[0][0].probs[rows[0][1]]
    if not rows:  # no words: the labels nearest to neutral
        distances = np.abs(leans(values or [0] * len(selection.fields["labels"])))
        nearest = distances == distances.min()
        return nearest / nearest.sum()
    probs = np.array([record.probs[row] for record, row in rows], dtype=np.float64)
    weights = None if values is None else opinion_weights(probs @ np.array(leans(values)))
    return np.average(probs, axis=0, weights=weights)


def sentiment(item: Doc | Span | Token, prefix: str) -> float | None:
    if (found := _stored(item, prefix)) and (sentiments := found[0].sentiments):
        return sentiments[found[1]]
    if (selection := select(item, prefix)) is None or selection.fields["values"] is None:
        return None
    if len(rows := selection.rows()) == 1 and (sentiments := rows[0][0].sentiments):
        return sentiments[rows[0][1]]
    return float(_probs(selection) @ np.array(selection.fields["values"]))


def sentiment_label(item: Doc | Span | Token, prefix: str) -> str | None:
    if found := _stored(item, prefix):
        return found[0].fields["labels"][found[0].probs[found[1]].argmax()]
    if (selection := select(item, prefix)) is None:
        return None
    return selection.fields["labels"][_probs(selection).argmax()]


def sentiment_probs(item: Doc | Span | Token, prefix: str) -> dict[str, float] | None:
    if found := _stored(item, prefix):
        return dict(zip(found[0].fields["labels"], found[0].probs[found[1]].tolist(), strict=True))
    if (selection := select(item, prefix)) is None:
        return None
    return dict(zip(selection.fields["labels"], _probs(selection).tolist(), strict=True))


def _cell(span: Span, prefix: str, column: str) -> NDArray[np.float32] | None:
    """A span's entry in a column. One that is not within a sentence has none."""
    selection = select(span, prefix)
    if selection is None or len(selection.pieces) != 1 or selection.fields[column] is None:
        return None
    ((record, row),) = selection.rows()
    values = record.column(column)
    return None if values is None else values[row]


def _has_switch(selection: Selection) -> bool:
    return selection.fields["alpha"] is not None or not selection.fields["n_nodes"]


def idiomaticity(span: Span, prefix: str) -> float | None:
    if (selection := select(span, prefix)) is None or not _has_switch(selection):
        return None
    alpha = _cell(span, prefix, "alpha")
    return 0.0 if alpha is None else float(alpha[0])


def composition_weights(span: Span, prefix: str) -> tuple[float, ...] | None:
    weights = _cell(span, prefix, "mixture")
    return tuple(weights.tolist()) if weights is not None and weights.any() else None


def phrase_vector(span: Span, prefix: str) -> NDArray[np.float32] | None:
    vector = _cell(span, prefix, "vectors")
    return None if vector is None else vector.copy()


def compositionality(item: Doc | Span, prefix: str) -> float | None:
    if (selection := select(item, prefix)) is None or not _has_switch(selection):
        return None
    literal = []
    for piece, (scored, row) in zip(selection.pieces, selection.rows(), strict=True):
        record = piece.record
        assert record.alphas is not None and scored.alphas is not None
        starts, ends = record.leaves
        alpha = np.full(len(starts), scored.alphas[row])  # the highest over each word
        for phrase in *range(record.n_nodes), *(f.row for f in record.finds if f.accepted):
            start, end = record.bounds[phrase]
            if record.alphas[phrase] and piece.start_char <= start and end <= piece.end_char:
                words = alpha[bisect_left(starts, start) : bisect_right(ends, end)]
                words.clip(min=record.alphas[phrase], out=words)
        within = slice(bisect_left(starts, piece.start_char), bisect_right(ends, piece.end_char))
        literal.append(1 - alpha[within])
    return float(np.concatenate(literal).mean()) if literal else 1.0
