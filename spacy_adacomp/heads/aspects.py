"""Finding the things that a text discusses."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from spacy.scorer import PRFScore
from spacy.training import Example
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from ..nn.batch import Batch
from ..nn.network import Output
from ..nn.tensors import take
from ..results.doc_scores import DocScores
from ..results.targets import ASPECTS, find_aspects, has_aspects
from ..trees.forest import Ints
from ..trees.span_table import SpanTable
from .base import Head, Placement
from .gold import ASPECT, ASPECTS_KEY, MARKED, GoldSpan
from .texts import TrainingText

#: A word's tags. Its gold has a weight for each.
_BEGINS, _CONTINUES, _OUTSIDE = range(3)
_WINDOW = np.array([-1, 0, 1])


def tag_table(words: Ints, weights: NDArray[Any]) -> SpanTable:
    """This head's gold, from (words, 3): begins an aspect, continues one, and is in none."""
    return SpanTable(np.stack([words, words + 1], axis=1), weights.astype(np.float32))


class AspectHead(Head):
    """Tags each word, from its own vector and its two neighbours'."""

    gold_key = ASPECTS_KEY
    value_key = "weights"
    placement = Placement.WORDS
    loss_weights: ClassVar = {"aspects": 2.0}
    blank_columns = (ASPECTS,)

    def __init__(self, *, width: int = 64) -> None:
        super().__init__()
        self.width = width

    def build(self, *, word_width: int, node_width: int) -> None:
        self.inputs = nn.Sequential(nn.Linear(word_width, self.width), nn.ReLU(), nn.Dropout(0.0))
        self.tagger = nn.Sequential(
            nn.Linear(len(_WINDOW) * self.width, self.width), nn.ReLU(), nn.Linear(self.width, 3)
        )

    def forward(self, batch: Batch, output: Output) -> Tensor:
        """(words, tags)"""
        states = pad(self.inputs(output.words), (0, 0, 1, 0))  # row 0 is beyond a sentence's ends
        places = batch.position[:, None] + _WINDOW
        is_inside = (places >= 0) & (places < batch.lengths[batch.sentence_of, None])
        rows = np.arange(1, len(states))[:, None] + _WINDOW
        return self.tagger(take(states, rows * is_inside).flatten(1))

    def read_gold(self, spans: Sequence[GoldSpan], text: TrainingText) -> SpanTable:
        """A word is known to be in no aspect only within a marked stretch."""
        weights = np.zeros((text.n_words, 3))
        for start, end, label, _, value in sorted(spans, key=lambda span: span.label != MARKED):
            weight = 1.0 if value is None else value
            weights[start:end] = 0
            if label == MARKED:
                weights[start:end, _OUTSIDE] = weight
            elif label == ASPECT:
                weights[start, _BEGINS] = weights[start + 1 : end, _CONTINUES] = weight
            else:
                raise ValueError(
                    f"A span in {ASPECTS_KEY!r} must be {ASPECT!r} or {MARKED!r}, "
                    f"but got {label!r}."
                )
        words = np.flatnonzero(weights.any(axis=1))
        return tag_table(words, weights[words])

    def get_loss(self, batch: Batch, output: Output, gold: SpanTable) -> dict[str, Tensor]:
        if not len(gold):
            return {}
        logits = take(output.heads[self.name], gold.bounds[:, 0])
        return {"aspects": cross_entropy(logits, logits.new_tensor(gold.values), reduction="sum")}

    def columns(self, output: Output) -> dict[str, Tensor]:
        probs = output.heads[self.name].softmax(dim=1)
        return {ASPECTS: take(probs, output.forest.starts)[:, :_OUTSIDE]}

    def score(self, examples: Sequence[Example], prefix: str) -> dict[str, Any]:
        score = PRFScore()
        for example in examples:
            stored = DocScores.of(example.predicted, prefix)
            if stored is not None and has_aspects(stored.records[0]):
                score.score_set(*_found_and_gold(stored, example))
        figures = {"aspect_p": score.precision, "aspect_r": score.recall, "aspect_f": score.fscore}
        return figures if len(score) else dict.fromkeys(figures)


def _found_and_gold(stored: DocScores, example: Example) -> tuple[set[Any], set[Any]]:
    """The extents of each, within the marked stretches."""
    spans = example.reference.spans.get(ASPECTS_KEY, ())
    marked = [(span.start_char, span.end_char) for span in spans if span.label_ == MARKED]
    gold = {(span.start_char, span.end_char) for span in spans if span.label_ == ASPECT}
    found = {extent for record in stored.records for extent, _ in find_aspects(record)}
    counted = {(a, b) for a, b in gold | found if any(c <= a and b <= d for c, d in marked)}
    return found & counted, gold & counted
