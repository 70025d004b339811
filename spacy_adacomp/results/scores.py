"""The scores of any Doc, Span or Token. These are the extensions' getters."""

from bisect import bisect_left, bisect_right

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span, Token

from ..sentiment_scale import choose_label, expected_value, leans, opinion_weights
from .doc_scores import DocScores, SentencePart, extent_of
from .expressions import find_at
from .record import Origin, Record


def _probs(item: Doc | Span | Token, prefix: str) -> tuple[Origin, NDArray[np.floating]] | None:
    """The labels and their probabilities. None if the component has not seen these words."""
    if (scores := DocScores.of(item.doc, prefix)) is None:
        return None
    if stored := scores.stored(*extent_of(item)):
        record, row = stored
        return record.origin, record.probs[row]
    if (parts := scores.parts_of(item)) is None:
        return None
    origin = scores.first_record(parts).origin
    return origin, _combine([record.probs[row] for record, row in map(scores.row, parts)], origin)


def _combine(sentences: list[NDArray[np.float32]], origin: Origin) -> NDArray[np.floating]:
    """A text's probabilities, from those of its sentences."""
    if len(sentences) == 1:
        return sentences[0]
    label_leans = np.array(leans(origin.values or [0] * len(origin.labels)))
    if not sentences:  # no words: the labels nearest to neutral
        nearest = abs(label_leans) == abs(label_leans).min()
        return nearest / nearest.sum()
    probs = np.array(sentences, dtype=np.float64)
    if origin.values is None:
        return probs.mean(axis=0)
    weights = opinion_weights(probs @ label_leans, origin.sentence_power)
    return np.average(probs, axis=0, weights=weights)


def sentiment(item: Doc | Span | Token, prefix: str) -> float | None:
    if (found := _probs(item, prefix)) is None:
        return None
    origin, probs = found
    return None if origin.values is None else expected_value(probs.tolist(), origin.values)


def sentiment_label(item: Doc | Span | Token, prefix: str) -> str | None:
    if (found := _probs(item, prefix)) is None:
        return None
    origin, probs = found
    return origin.labels[choose_label(probs.tolist(), origin.values)]


def sentiment_probs(item: Doc | Span | Token, prefix: str) -> dict[str, float] | None:
    if (found := _probs(item, prefix)) is None:
        return None
    origin, probs = found
    return dict(zip(origin.labels, probs.tolist(), strict=True))


def column_values(item: Span | Token, prefix: str, name: str) -> NDArray[np.float32] | None:
    """A span's row of a column. None without that column, or if it is not within one sentence."""
    if (scores := DocScores.of(item.doc, prefix)) is None:
        return None
    parts = scores.parts_of(item) or []
    if len(parts) != 1 or name not in parts[0].record.columns:
        return None
    record, row = scores.row(parts[0])
    return record.columns[name][row].copy()


def composition_weights(span: Span, prefix: str) -> tuple[float, ...] | None:
    weights = column_values(span, prefix, "mixture")
    return tuple(weights.tolist()) if weights is not None and weights.any() else None


def phrase_vector(span: Span, prefix: str) -> NDArray[np.float32] | None:
    return column_values(span, prefix, "vectors")


def _with_switch(item: Doc | Span, prefix: str) -> tuple[DocScores, list[SentencePart]] | None:
    """The parts of these words, if a model with a switch has seen them."""
    scores = DocScores.of(item.doc, prefix)
    if scores is None or (parts := scores.parts_of(item)) is None:
        return None
    record = scores.first_record(parts)
    return (scores, parts) if "alpha" in record.columns or not record.n_nodes else None


def idiomaticity(span: Span, prefix: str) -> float | None:
    if _with_switch(span, prefix) is None:
        return None
    if (found := find_at(span, prefix)) and found[1].alpha is not None:
        return found[1].alpha
    alpha = column_values(span, prefix, "alpha")
    return 0.0 if alpha is None else float(alpha[0])


def compositionality(item: Doc | Span, prefix: str) -> float | None:
    if (found := _with_switch(item, prefix)) is None:
        return None
    scores, parts = found
    alphas = [_word_alphas(part, *scores.row(part)) for part in parts]
    return float((1 - np.concatenate(alphas)).mean()) if parts else 1.0


def _word_alphas(part: SentencePart, scored: Record, row: int) -> NDArray[np.float64]:
    """For each word of a part, the highest alpha of the phrases in that part that cover it."""
    record = part.record
    assert record.alphas is not None and scored.alphas is not None
    starts, ends = record.leaves
    highest = np.full(len(starts), scored.alphas[row])
    idioms = [find.row for find in record.finds if find.accepted]
    for phrase in *range(record.n_nodes), *idioms:
        start, end = record.bounds[phrase]
        if record.alphas[phrase] and part.start_char <= start and end <= part.end_char:
            words = highest[bisect_left(starts, start) : bisect_right(ends, end)]
            words.clip(min=record.alphas[phrase], out=words)
    for find in record.finds:
        start, end = record.bounds[find.row]
        if find.accepted and find.alpha and part.start_char <= start and end <= part.end_char:
            own = [bisect_right(starts, word[0]) - 1 for word in find.words]
            highest[own] = highest[own].clip(min=find.alpha)
    return highest[bisect_left(starts, part.start_char) : bisect_right(ends, part.end_char)]
