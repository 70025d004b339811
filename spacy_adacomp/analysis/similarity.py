"""Phrases that the pool composes alike: Table 2 of Dong et al. (2014)."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span

from ..results.doc_scores import DocScores
from ..results.scores import composition_weights


def similar_compositions(
    span: Span, docs: Iterable[Doc], *, n: int = 10, max_words: int = 5, prefix: str = ""
) -> list[tuple[Span, float]]:
    """The `n` phrases whose `composition_weights` have the highest cosine with the span's.

    The nearest comes first. A wording is listed once, and the span's own is left out.

    Args:
        docs: Annotated by the model that annotated `span`. They are read once, as a stream.
        max_words: The most tokens, spaces aside, in a phrase that is listed.
    """
    if not isinstance(span, Span):
        raise TypeError(f"Expected a Span, such as doc[:], but got {type(span).__name__}.")
    if n < 1 or max_words < 2:
        raise ValueError(f"Expected n >= 1 and max_words >= 2, but got {n} and {max_words}.")
    query, model = _query(span, prefix)
    asked = _wording(span)
    nearest: dict[str, tuple[Span, float]] = {}
    floor = -1.0
    for doc in docs:
        for start, end, cosine in _cosines(doc, query, model, prefix):
            if cosine <= floor:
                continue
            phrase = doc[start:end]
            if not 2 <= sum(not token.is_space for token in phrase) <= max_words:
                continue
            wording = _wording(phrase)
            if wording != asked and (wording not in nearest or cosine > nearest[wording][1]):
                nearest[wording] = phrase, cosine
                nearest = dict(sorted(nearest.items(), key=lambda item: -item[1][1])[:n])
                if len(nearest) == n:
                    floor = min(cosine for _, cosine in nearest.values())
    return list(nearest.values())


def _wording(span: Span) -> str:
    return "".join(span.text.casefold().split())


def _query(span: Span, prefix: str) -> tuple[NDArray[np.float64], str]:
    """The span's weights at unit length, and the fingerprint of its model."""
    scores = DocScores.of(span.doc, prefix)
    if scores is None or (parts := scores.parts_of(span)) is None:
        raise ValueError(f"adacomp has not annotated {span.text[:60]!r}.")
    if (weights := composition_weights(span, prefix)) is None:
        if parts and "mixture" not in parts[0].record.columns:
            raise ValueError("This model has no pool of composition functions to compare by.")
        raise ValueError(f"{span.text[:60]!r} is not two or more words of one sentence.")
    return np.array(weights) / np.linalg.norm(weights), parts[0].record.origin.weights


def _cosines(
    doc: Doc, query: NDArray[np.float64], model: str, prefix: str
) -> Iterator[tuple[int, int, float]]:
    """The tokens of each composed node, and its cosine."""
    if not isinstance(doc, Doc):
        raise TypeError(f"Expected Docs, as from nlp.pipe, but got a {type(doc).__name__}.")
    scores = DocScores.of(doc, prefix)
    if scores is None or any(record.origin.weights != model for record in scores.records):
        raise ValueError(
            f"{doc[:10].text!r} was not annotated by the span's model, so their composition "
            "weights cannot be compared."
        )
    for record in scores.records:
        if (mixture := record.columns.get("mixture")) is not None:
            norms = np.linalg.norm(mixture[: record.n_nodes].astype(np.float64), axis=1)
            rows = np.flatnonzero(norms)  # a word has zeros
            cosines = (mixture[rows] @ query / norms[rows]).clip(max=1)
            for row, cosine in zip(rows.tolist(), cosines.tolist(), strict=True):
                if extent := scores.tokens(*record.bounds[row]):
                    yield *extent, cosine
