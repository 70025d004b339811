"""The built-in parser."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, ClassVar

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor

from ..nn.batch import Batch
from ..nn.losses import bracket_loss
from ..nn.network import Output
from ..nn.scorers import SpanScorer
from ..results.doc_scores import DocScores
from ..trees.span_table import SpanTable
from .base import Head, Placement
from .gold import BRACKETS_KEY, GoldSpan
from .texts import TrainingText


class BracketHead(Head):
    """Gold brackets shape the trees in training, also where there is no `bracketer` to learn."""

    name = "brackets"
    gold_key = BRACKETS_KEY
    placement = Placement.BRACKET
    loss_weights: ClassVar = {"brackets": 0.5}

    def __init__(self, bracketer: SpanScorer | None = None) -> None:
        super().__init__()
        self.bracketer = bracketer

    def read_gold(self, spans: Sequence[GoldSpan], text: TrainingText) -> SpanTable:
        phrases = [(span.start, span.end) for span in spans if span.end - span.start > 1]
        return SpanTable.of(phrases, width=0)

    def get_loss(self, batch: Batch, output: Output, gold: SpanTable) -> dict[str, Tensor]:
        if not len(gold) or output.bracket_logits is None:
            return {}
        return {"brackets": bracket_loss(batch, output.bracket_logits, gold.bounds)}

    def score(self, examples: Sequence[Example], prefix: str) -> dict[str, Any]:
        score = PRFScore()
        for example in examples:
            stored = DocScores.of(example.predicted, prefix)
            if stored is not None and example.reference.spans.get(BRACKETS_KEY):
                _score_brackets(stored, example.reference, score)
        return {"bracket_f": score.fscore if len(score) else None}


def _score_brackets(stored: DocScores, reference: Doc, score: PRFScore) -> None:
    """Unlabelled brackets, less the whole text and whatever lies within a gold word."""
    gold = {(span.start_char, span.end_char) for span in reference.spans[BRACKETS_KEY]}
    word_ends = dict(sorted(gold, reverse=True))  # the shortest bracket from each start
    whole = min(word_ends), max(end for _, end in gold)
    starts = sorted(word_ends)
    reach = [0, *accumulate(map(word_ends.__getitem__, starts), max)]  # of the words up to each
    nodes = (extent for record in stored.records for extent in record.nodes)
    found = {(start, end) for start, end in nodes if reach[bisect_right(starts, start)] < end}
    score.score_set(found - {whole}, gold - set(word_ends.items()) - {whole})
