"""What the writer thinks of any span, and the words that say so."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.training import Example
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ..nn.attention import TreeAttention
from ..nn.batch import Batch
from ..nn.descent import TreeDescent
from ..nn.network import Output
from ..nn.pointer import OpinionPointer
from ..nn.tensors import send, take
from ..results.doc_scores import DocScores
from ..results.targets import OPINIONS, TARGET_LABELS, TARGETS, target_probs
from ..text.closed_classes import ARTICLES, POSSESSIVES
from ..trees.forest import Ints, as_rows
from ..trees.span_table import SpanTable, spread
from .base import Head, Placement, mean_outcomes
from .gold import OPINION, TARGETS_KEY, GoldSpan, gold_targets
from .texts import SENTENCES, TextArrays, TrainingText

#: The columns of its gold: the weight of each label; then the weight of some opinion words,
#: their offset from the target's first word, and their number.
_LABELS, _OPINION_WEIGHT, _OFFSET, _LENGTH = slice(0, 3), 3, 4, 5
#: The columns of its output: what is summed over a span, and the pointer's scores.
_SUMMED, _POINTER = slice(0, 4), slice(4, None)
_LEAST_WEIGHT = 0.01
#: How often a target is widened to its determiner, which the sets leave out and noun chunks have.
_WIDENING_RATE = 0.15
_DETERMINERS = ARTICLES | POSSESSIVES


def target_table(spans: Ints, weights: NDArray[Any]) -> SpanTable:
    """This head's gold, from (spans, labels)."""
    values = np.zeros((len(spans), _LENGTH + 1), np.float32)
    values[:, _LABELS] = weights
    return SpanTable(spans, values)


def opinion_table(spans: Ints, opinions: Ints, weights: NDArray[Any]) -> SpanTable:
    """This head's gold, from targets and the opinion words of each, both (spans, 2)."""
    values = np.zeros((len(spans), _LENGTH + 1), np.float32)
    values[:, _OPINION_WEIGHT] = weights
    values[:, _OFFSET] = opinions[:, 0] - spans[:, 0]
    values[:, _LENGTH] = opinions[:, 1] - opinions[:, 0]
    return SpanTable(spans, values)


class TargetHead(Head):
    """Each word has logits and a weight. A span has the weighted mean of its words' logits.

    So no span need be a node, and any can be scored from a stored Doc.

    Args:
        width: Of the states that come down the tree.
        pool_size: The number of functions that pass them on.
    """

    gold_key = TARGETS_KEY
    value_key = "weights"
    placement = Placement.WORDS
    loss_weights: ClassVar = {"targets": 4.0, "opinions": 1.0}
    blank_columns = (TARGETS,)

    def __init__(self, *, width: int = 64, pool_size: int = 4) -> None:
        super().__init__()
        self.width, self.pool_size = width, pool_size

    def make_reader(self, **widths: int) -> nn.Module:
        """The layers that give each word a state of what its sentence says about it."""
        return TreeDescent(pool_size=self.pool_size, **widths)

    def build(self, *, word_width: int, node_width: int) -> None:
        self.reader = self.make_reader(
            word_width=word_width, node_width=node_width, width=self.width
        )
        self.classifier = nn.Linear(self.width, len(TARGET_LABELS) + 1)
        self.pointer = OpinionPointer(width=self.width)

    def forward(self, batch: Batch, output: Output) -> Tensor:
        """A row for each word."""
        states = self.reader(batch, output.forest, output.words, output.hidden)
        scores = self.classifier(states).float()
        weights = scores[:, -1:].sigmoid() + _LEAST_WEIGHT
        return torch.cat([weights * scores[:, :-1], weights, self.pointer(batch, states)], dim=1)

    def read_gold(self, spans: Sequence[GoldSpan], text: TrainingText) -> SpanTable:
        """A row for each target, and one for each of its opinions."""
        opinions = defaultdict(list)
        for span in spans:
            if span.label == OPINION:
                opinions[span.id].append(span[:2])
        targets = [span for span in spans if span.label != OPINION]
        bounds = as_rows(span[:2] for span in targets)
        weights = np.array([1.0 if span.value is None else span.value for span in targets])
        labels = np.eye(len(TARGET_LABELS))[[_label_number(span.label) for span in targets]]
        counts = np.array([len(opinions[span.id]) for span in targets], dtype=np.int64)
        owners = np.repeat(np.arange(len(targets)), counts)
        words = as_rows(extent for span in targets for extent in opinions[span.id])
        return SpanTable.join(
            [
                target_table(bounds, weights[:, None] * labels),
                opinion_table(bounds[owners], words, weights[owners] / counts[owners]),
            ]
        )

    def before_step(self, texts: TextArrays, loss_weights: Mapping[str, float]) -> None:
        gold, firsts = texts.tables[TARGETS_KEY], texts.tables[SENTENCES].bounds[:, 0]
        if not len(gold):
            return
        bounds = gold.bounds.copy()
        is_drawn = np.random.random(len(gold)) < _WIDENING_RATE
        for row in np.flatnonzero(is_drawn & (gold.values[:, _OPINION_WEIGHT] == 0)):
            start = bounds[row, 0]
            first = firsts[np.searchsorted(firsts, start, side="right") - 1]
            for before in range(max(first, start - 2), start):
                if texts.words[before].lower() in _DETERMINERS:
                    bounds[row, 0] = before
        texts.tables[TARGETS_KEY] = SpanTable(bounds, gold.values)

    def get_loss(self, batch: Batch, output: Output, gold: SpanTable) -> dict[str, Tensor]:
        if not len(gold):
            return {}
        words = output.heads[self.name]
        sums = _sum_words(words[:, _SUMMED], gold.bounds)
        wanted = sums.new_tensor(gold.values[:, _LABELS])
        on_labels = cross_entropy(sums[:, :-1] / sums[:, -1:], wanted, reduction="sum")

        # Each word of a target learns to point to the opinion.
        gold = gold[gold.values[:, _OPINION_WEIGHT] > 0]
        values = np.repeat(gold.values, gold.lengths, axis=0)
        firsts = np.repeat(gold.bounds[:, 0], gold.lengths) + values[:, _OFFSET].astype(np.int64)
        on_opinions = self.pointer.losses(
            batch,
            words[:, _POINTER],
            sources=spread(gold.bounds[:, 0], gold.lengths),
            firsts=firsts,
            lengths=values[:, _LENGTH].astype(np.int64),
        )
        shares = values[:, _OPINION_WEIGHT] / np.repeat(gold.lengths, gold.lengths)
        return {"targets": on_labels, "opinions": on_opinions @ on_opinions.new_tensor(shares)}

    def columns(self, output: Output) -> dict[str, Tensor]:
        """`results.targets` describes them."""
        words, forest = output.heads[self.name], output.forest
        places = take(self.pointer.decode(words[:, _POINTER]), forest.starts)
        n_words = send((forest.ends - forest.starts)[:, None], words.device)
        return {
            TARGETS: _sum_words(words[:, _SUMMED], forest.spans),
            OPINIONS: torch.cat([n_words, places], dim=1).float(),
        }

    def score(self, examples: Sequence[Example], prefix: str) -> dict[str, Any]:
        outcomes = (outcome for example in examples for outcome in _outcomes(example, prefix))
        return mean_outcomes(outcomes, ["target_acc"])


class AttentionTargetHead(TargetHead):
    """The same with `depth` layers of attention, which depend less on the tree's being right."""

    def __init__(self, *, width: int = 64, depth: int = 2) -> None:
        super().__init__(width=width)
        self.depth = depth

    def make_reader(self, **widths: int) -> nn.Module:
        return TreeAttention(depth=self.depth, **widths)


def _sum_words(words: Tensor, spans: Ints) -> Tensor:
    """(spans, width) from (words, width)."""
    lengths = spans[:, 1] - spans[:, 0]
    owners = send(np.repeat(np.arange(len(spans)), lengths), words.device)
    rows = take(words.contiguous(), spread(spans[:, 0], lengths))
    return words.new_zeros(len(spans), words.shape[1]).index_add(0, owners, rows)


def _label_number(label: str) -> int:
    if label not in TARGET_LABELS:
        raise ValueError(
            f"A span in {TARGETS_KEY!r} must be one of {[*TARGET_LABELS, OPINION]}, "
            f"but got {label!r}."
        )
    return TARGET_LABELS.index(label)


def _outcomes(example: Example, prefix: str) -> Iterator[tuple[str, bool]]:
    if (stored := DocScores.of(example.predicted, prefix)) is None:
        return
    for target in gold_targets(example.reference):
        probs = target_probs(stored.parts(target.start_char, target.end_char) or [])
        if probs is not None:
            yield "target_acc", TARGET_LABELS[probs.argmax()] == target.label_
