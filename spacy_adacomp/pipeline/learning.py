"""One training step in two halves: making a batch with its gold, and learning from it."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy.training import Example
from thinc.api import Model, set_dropout_rate

from ..nn.batch import Batch, Source
from ..nn.losses import compute_losses, in_batch
from ..nn.papers.sequences import SequenceLSTM
from ..nn.targets import Targets
from .aligner import Task, align
from .annotation import make_batch
from .settings import LOSS_WEIGHTS
from .state import ModelState


class TrainingBatch(NamedTuple):
    batch: Batch
    targets: Targets


def prepare(state: ModelState, examples: Sequence[Example], source: Source) -> TrainingBatch | None:
    """None if the examples have no words. It reads no weights, so any process can do it."""
    network = state.shim.network
    task = Task(
        {label: number for number, label in enumerate(state.labels)},
        state.values,
        state.idioms.inventory,
        state.settings,
        uses=network.switch is not None and network.switch.supervised,
        stand_ins=network.memory is not None,
    )
    if (aligned := align(examples, task)) is None:
        return None
    batch, targets = make_batch(aligned.plans, aligned.docs, source), aligned.targets
    if not (LOSS_WEIGHTS | state.settings.loss_weights)["phrases"]:
        targets.labels = targets.labels.of_whole_texts()
    if isinstance(network.cell, SequenceLSTM):
        batch.labelled = in_batch(batch, targets.labels.pieces)
    return TrainingBatch(batch, targets)


def learn(model: Model, state: ModelState, exercise: TrainingBatch, drop: float) -> float:
    """Add to the gradients, and return the loss for each word."""
    set_dropout_rate(model, drop)
    state.shim.set_dropout(drop)
    state.shim.mixed_precision = state.settings.mixed_precision
    batch, targets = exercise
    output, backprop = model.begin_update(batch)
    switch = state.shim.network.switch
    max_length = switch.max_length if switch is not None and switch.supervised else 0
    parts = compute_losses(batch, output, targets, state.values, max_length)
    weights = LOSS_WEIGHTS | state.settings.loss_weights
    weighted = (weights[name] * part for name, part in parts.items())
    loss = sum(weighted, output.logits.new_zeros(())) / len(batch.words)
    backprop(loss)
    return loss.item()
