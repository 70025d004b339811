"""The sentiment gold of fine-tuning: the user's labels, and the starting model's own scores."""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span, SpanGroup

from ...heads.gold import SENTIMENT_KEY, gold_labels
from ...results.doc_scores import DocScores
from ...sentiment_scale import label_shares, leans

#: A text rehearses at most so many of its nodes, which then weigh as much as all would.
_MOST_NODES = 40
#: A label that is less likely than this is left out.
_LEAST = 0.03
#: No text weighs more than this many times another.
_MOST_BOOST = 50

Floats = NDArray[np.float64]


class RehearsedText:
    """A reference with no labels on its phrases, and what the starting model says of it.

    Args:
        doc: The same text, scored.
        phrase_weight: Of each phrase's scores.
    """

    def __init__(self, reference: Doc, doc: Doc, prefix: str, phrase_weight: float) -> None:
        self.reference = reference
        self._gold = list(reference.spans.get(SENTIMENT_KEY, ()))
        self._weights = [gold.weight for gold in gold_labels(reference)]
        tokens, probs = [], []
        for record in DocScores.require(doc, prefix).records:
            n_words = len(record.leaves[0])
            for row, extent in enumerate(record.nodes):
                span = reference.char_span(*extent)
                # A text's label speaks for its sentences, and for the most of each.
                if span is not None and not (self._gold and 3 * len(span) > 2 * n_words):
                    tokens.append((span.start, span.end))
                    probs.append(record.probs[row])
        count = min(len(tokens), _MOST_NODES) if phrase_weight else 0
        drawn = random.Random(0).sample(range(len(tokens)), count)
        self._phrases = [
            (tokens[number], probs[number] * phrase_weight * len(tokens) / count)
            for number in drawn
        ]

    @staticmethod
    def suits(reference: Doc) -> bool:
        spans = reference.spans.get(SENTIMENT_KEY, ())
        return len(reference) > 0 and all(len(span) == len(reference) for span in spans)

    @property
    def label(self) -> str:
        """Empty unless the text has exactly one."""
        return self._gold[0].label_ if len(self._gold) == 1 else ""

    def set_gold(self, labels: Sequence[str], shares: Floats, boost: float) -> None:
        """Under the labels that the model has now, in place of any that were set before.

        Args:
            shares: (labels, the starting model's labels), from `label_shares`.
            boost: Multiplies the weight of the text's own label.
        """
        spans, weights = self._gold.copy(), [boost * weight for weight in self._weights]
        for (start, end), probs in self._phrases:
            row = shares @ probs
            for number in np.flatnonzero(row >= _LEAST * row.sum()).tolist():
                spans.append(Span(self.reference, start, end, labels[number]))
                weights.append(float(row[number]))
        group = SpanGroup(self.reference, spans=spans, attrs={"weights": weights})
        self.reference.spans[SENTIMENT_KEY] = group


def rehearse_sentiment(
    texts: Sequence[RehearsedText],
    old_values: Sequence[float],
    labels: Sequence[str],
    values: Sequence[float],
    balance: float,
) -> None:
    """Also weigh up the texts on the rarer side of neutral. Their total weight stays.

    Within a side the labels keep their shares, so the model still learns that five stars are
    commoner than four.
    """
    side_of = dict(zip(labels, np.sign(leans(values)).tolist(), strict=True))
    sides = [side_of.get(text.label) for text in texts]
    counts = Counter(side for side in sides if side is not None)
    rare, common = sorted([-1.0, 1.0], key=counts.__getitem__)
    boosts: dict[float | None, float] = {}
    if counts[rare]:
        boost = min((counts[common] / counts[rare]) ** balance, _MOST_BOOST)
        relative = {rare: boost, 0.0: boost**0.5, common: 1.0}
        total = sum(relative[side] * count for side, count in counts.items())
        boosts = {side: each * counts.total() / total for side, each in relative.items()}
    shares = label_shares(old_values, values)
    for text, side in zip(texts, sides, strict=True):
        text.set_gold(labels, shares, boosts.get(side, 1.0))
