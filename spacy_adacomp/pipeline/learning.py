"""One training step: from texts to a batch with its gold, and from that to the gradients."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.training import Example
from thinc.api import Model, set_dropout_rate
from torch import Tensor

from ..heads import Placement
from ..heads.gold import PREPARED_KEY
from ..heads.texts import KEEP, SENTENCES, TEXTS, TextArrays
from ..nn.batch import Batch, Source
from ..nn.network import Output
from ..trees.chart import Rank
from ..trees.forest import Ints, distinct_spans, find_spans
from ..trees.span_table import SpanTable
from .aligner import align_example
from .state import ModelState


class TrainingBatch(NamedTuple):
    batch: Batch
    gold: dict[str, SpanTable]  # under each head's `gold_key`


def from_examples(
    state: ModelState, examples: Sequence[Example], source: Source
) -> TrainingBatch | None:
    """None if the examples have no words. `source` must hold their predicted Docs."""
    parts, first_tokens = [], []
    for example in examples:
        draw = example.reference.user_data.get(PREPARED_KEY)
        if (part := draw(state) if draw else align_example(state, example)) is not None:
            parts.append(part)
            first_tokens.append(source.start_of(example.predicted))
    if not parts:
        return None
    texts = TextArrays.join(parts)
    texts.tokens += np.repeat(first_tokens, texts.tables[TEXTS].lengths)
    return from_texts(state, texts, source)


def from_texts(state: ModelState, texts: TextArrays, source: Source) -> TrainingBatch:
    """The heads draw their noise, which changes `texts`, and their gold shapes the trees."""
    for head in state.heads:
        head.before_step(texts, state.loss_weights)
    sentences, keep = texts.tables[SENTENCES], texts.tables[KEEP]
    batch = Batch(
        words=texts.words.tolist(),
        lengths=sentences.lengths,
        idiom_ranks=sentences.values[:, 0].astype(np.int64),
        roots=sentences.bounds,
        keep=np.hstack([keep.bounds, keep.values.astype(np.int64)]),
        candidates=texts.candidates(),
        source=source,
        tokens=texts.tokens,
    )

    def gold_spans(placement: Placement) -> Ints:
        tables = [
            texts.tables[head.gold_key] for head in state.heads if head.placement is placement
        ]
        return batch.cut(np.concatenate([keep.bounds[:0], *(t.bounds for t in tables)]))[0]

    nodes, roots = gold_spans(Placement.NODE), gold_spans(Placement.ROOT)
    words = gold_spans(Placement.WORDS)
    composed = np.flatnonzero(np.bincount(batch.sentence_of[np.append(nodes[:, 0], words[:, 0])]))
    batch.roots = np.concatenate([sentences.bounds[composed], roots])
    batch.labelled = None if len(words) else np.concatenate([nodes, roots])
    brackets = distinct_spans(np.concatenate([nodes, gold_spans(Placement.BRACKET)]))
    brackets = brackets[find_spans(brackets, keep.bounds) < 0]
    ranks = np.full((len(brackets), 1), Rank.BRACKET)
    batch.keep = np.concatenate([batch.keep, np.hstack([brackets, ranks])])
    return TrainingBatch(batch, texts.tables)


def start_heads(state: ModelState, training: TrainingBatch) -> None:
    """Give random weights to each head that gets its first gold in this batch."""
    trained = state.trained_heads
    for head in state.heads:
        if head not in trained and len(training.gold[head.gold_key]):
            state.shim.network.start_head(head.name)
            state.shim.forget_fingerprint()


def begin_update(
    model: Model, state: ModelState, batch: Batch, drop: float
) -> tuple[Output, Callable[[Tensor], Any]]:
    """The forward pass in training mode, and a function that takes the loss."""
    set_dropout_rate(model, drop)
    state.shim.set_dropout(drop)
    state.shim.mixed_precision = state.settings.mixed_precision
    return model.begin_update(batch)


def mean_loss(state: ModelState, training: TrainingBatch, output: Output) -> Tensor:
    """The weighted sum of the heads' losses, for each word."""
    weights = state.loss_weights
    loss = output.logits.new_zeros(())
    for head in state.trained_heads:
        parts = head.get_loss(training.batch, output, training.gold[head.gold_key])
        for name, part in parts.items():
            loss = loss + weights[name] * part
    return loss / len(training.batch.words)


def learn(model: Model, state: ModelState, training: TrainingBatch, drop: float) -> float:
    """Add to the gradients, and return the loss."""
    start_heads(state, training)
    output, backprop = begin_update(model, state, training.batch, drop)
    loss = mean_loss(state, training, output)
    backprop(loss)
    return loss.item()
