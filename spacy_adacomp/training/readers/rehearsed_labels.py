"""The sentiment gold of fine-tuning: the user's labels evened out, and the model's own phrases."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span, SpanGroup

from ...heads.gold import SENTIMENT_KEY, gold_labels
from ...results.doc_scores import DocScores
from ...sentiment_scale import label_shares

#: A text rehearses at most so many of its nodes, which then weigh as much as all would.
_MOST_NODES = 40
#: A label that is less likely than this is left out.
_LEAST = 0.03
#: No label weighs more than this many times the commonest.
_MOST_BOOST = 20


class RehearsedPhrases(NamedTuple):
    """What the starting model says of some phrases of one text."""

    n_gold: int  # the spans that were the user's own
    tokens: list[tuple[int, int]]
    weights: NDArray[np.float64]  # (phrases, the starting model's labels)
    values: Sequence[float]

    @classmethod
    def of(cls, reference: Doc, doc: Doc, prefix: str, weight: float) -> "RehearsedPhrases | None":
        """None for a text whose phrases the user has labelled, and for labels without values."""
        records = DocScores.require(doc, prefix).records
        gold = reference.spans.get(SENTIMENT_KEY, ())
        if records[0].origin.values is None or any(len(span) < len(reference) for span in gold):
            return None
        tokens, probs = [], []
        for record in records:
            n_words = len(record.leaves[0])
            for row, extent in enumerate(record.nodes):
                span = reference.char_span(*extent)
                # A text's label speaks for its sentences, and for the most of each.
                if span is not None and not (gold and 3 * len(span) > 2 * n_words):
                    tokens.append((span.start, span.end))
                    probs.append(record.probs[row])
        drawn = random.Random(0).sample(range(len(tokens)), min(len(tokens), _MOST_NODES))
        if not drawn:
            return None
        weights = np.array(probs, np.float64)[drawn] * weight * len(tokens) / len(drawn)
        return cls(
            len(gold), [tokens[number] for number in drawn], weights, records[0].origin.values
        )

    def add_to(self, reference: Doc, labels: Sequence[str], values: Sequence[float]) -> None:
        """Under the labels that the model has now, in place of any that were added before."""
        spans = list(reference.spans.get(SENTIMENT_KEY, ()))[: self.n_gold]
        weights = [gold.weight for gold in gold_labels(reference)][: self.n_gold]
        moved = self.weights @ label_shares(self.values, values).T
        for (start, end), row in zip(self.tokens, moved, strict=True):
            for number in np.flatnonzero(row >= _LEAST * row.sum()):
                spans.append(Span(reference, start, end, labels[number]))
                weights.append(float(row[number]))
        _set_gold(reference, spans, weights)


def balance_labels(references: Sequence[Doc], power: float) -> None:
    """Weigh each text's label by its rarity to this power. The total weight stays."""

    def text_labels(reference: Doc) -> list[str]:
        spans = reference.spans.get(SENTIMENT_KEY, ())
        return [spans[0].label_] if len(spans) == 1 and len(spans[0]) == len(reference) else []

    counts = Counter(label for reference in references for label in text_labels(reference))
    most = max(counts.values(), default=0)
    boosts = {label: min((most / count) ** power, _MOST_BOOST) for label, count in counts.items()}
    total = sum(boosts[label] * count for label, count in counts.items())
    for reference in references:
        for label in text_labels(reference):
            weight = next(gold_labels(reference)).weight * boosts[label] * counts.total() / total
            _set_gold(reference, list(reference.spans[SENTIMENT_KEY]), [weight])


def _set_gold(reference: Doc, spans: list[Span], weights: list[float]) -> None:
    reference.spans[SENTIMENT_KEY] = SpanGroup(reference, spans=spans, attrs={"weights": weights})
