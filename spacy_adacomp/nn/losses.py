"""The training objective: labels, brackets and the switch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ..trees.chart import crossing_mask
from ..trees.forest import Ints, as_rows, find_spans
from .batch import Batch
from .network import Output
from .sentiment_scale import leans, opinion_weights
from .tensors import take


class Label(NamedTuple):
    """Some words belong to one of `classes`. They may stretch over several sentences."""

    pieces: list[tuple[int, int, int]]  # sentence, start, end
    classes: tuple[int, ...]
    weight: float
    whole: bool  # the words are the whole text


@dataclass
class Targets:
    """The gold for one batch. Spans are `(sentence, start, end)`."""

    labels: list[Label] = field(default_factory=list)
    brackets: dict[int, list[tuple[int, int]]] = field(default_factory=dict)  # by sentence
    uses: dict[tuple[int, int, int], bool] = field(default_factory=dict)  # is it figurative?


def _flat(batch: Batch, spans: Sequence[tuple[int, int, int]]) -> Ints:
    rows = as_rows(spans, 3)
    return rows[:, 1:] + batch.offsets[rows[:, :1]]


def labelled_spans(batch: Batch, labels: Sequence[Label]) -> Ints:
    """(pieces, 2) in the batch's numbering of words."""
    return _flat(batch, [piece for label in labels for piece in label.pieces])


def _nodes(output: Output, spans: Ints) -> Ints:
    forest = output.forest
    return find_spans(spans, np.stack([forest.starts, forest.ends], axis=1))


def compute_losses(
    batch: Batch, output: Output, targets: Targets, values: Sequence[float] | None, max_length: int
) -> dict[str, Tensor]:
    """Each part of the loss that this batch has gold for, summed over the batch.

    Args:
        max_length: The longest ordinary phrase for the switch; 0 leaves it unsupervised.
    """
    losses = {}
    for name, whole in ("phrases", False), ("texts", True):
        if labels := [label for label in targets.labels if label.whole == whole]:
            losses[name] = label_loss(batch, output, labels, values)
    if targets.brackets and output.bracket_logits is not None:
        losses["brackets"] = bracket_loss(batch, output.bracket_logits, targets.brackets)
    if output.switch_logits is not None and max_length:
        losses["uses"], losses["ordinary"] = switch_losses(batch, output, targets.uses, max_length)
    return losses


def label_loss(
    batch: Batch, output: Output, labels: Sequence[Label], values: Sequence[float] | None
) -> Tensor:
    """The sum of -weight * log P(classes). Sentences combine as they do in a Doc's score."""
    nodes = _nodes(output, labelled_spans(batch, labels))
    probs = take(output.logits, nodes.clip(min=0)).softmax(dim=1)
    share = probs.new_tensor(nodes >= 0)  # a labelled span may have lost to one that crosses it
    if values is not None:
        share = share * opinion_weights(probs.detach() @ probs.new_tensor(leans(values)))

    owners = np.repeat(np.arange(len(labels)), [len(label.pieces) for label in labels])
    allowed = np.zeros((len(labels), probs.shape[1]), dtype=np.float32)
    rows = np.repeat(np.arange(len(labels)), [len(label.classes) for label in labels])
    allowed[rows, [number for label in labels for number in label.classes]] = 1
    right = (probs * probs.new_tensor(allowed[owners])).sum(dim=1)
    index = torch.from_numpy(owners).to(probs.device)
    total = probs.new_zeros(len(labels)).index_add(0, index, share)
    likelihood = probs.new_zeros(len(labels)).index_add(0, index, share * right)
    weights = probs.new_tensor([label.weight for label in labels]) * (total > 0)
    return -(weights * (likelihood / total.clamp(min=1e-9) + 1e-9).log()).sum()


def bracket_loss(
    batch: Batch, logits: Tensor, brackets: dict[int, list[tuple[int, int]]]
) -> Tensor:
    """Cross-entropy for each gold bracket, and against each span that crosses one.

    Other spans are left open, so n-ary and partial trees need no binarising.
    """
    target, known = np.zeros((2, *logits.shape), dtype=np.float32)
    for sentence, spans in brackets.items():
        rows, n = as_rows(spans), batch.lengths[sentence]
        known[sentence, :n, :n] = crossing_mask(rows, n)
        target[sentence, rows[:, 0], rows[:, 1] - 1] = known[
            sentence, rows[:, 0], rows[:, 1] - 1
        ] = 1
    weight = logits.new_tensor(known).triu(diagonal=1)
    return binary_cross_entropy_with_logits(
        logits, logits.new_tensor(target), weight, reduction="sum"
    )


def switch_losses(
    batch: Batch, output: Output, uses: dict[tuple[int, int, int], bool], max_length: int
) -> tuple[Tensor, Tensor]:
    """Cross-entropy on the labelled uses, and on ordinary phrases as negatives.

    A phrase is ordinary unless it touches a candidate that might be an idiom.
    """
    logits, forest = output.switch_logits, output.forest
    assert logits is not None
    nodes = _nodes(output, _flat(batch, list(uses)))
    on_uses = binary_cross_entropy_with_logits(
        take(logits, nodes.clip(min=0)),
        logits.new_tensor(list(uses.values())),
        logits.new_tensor(nodes >= 0),
        reduction="sum",
    )
    doubtful = np.zeros(len(batch.words) + 1)
    for start, end in batch.candidate_spans[output.verdicts != 0].tolist():
        doubtful[start + 1 : end + 1] = 1
    before, widths = doubtful.cumsum(), forest.ends - forest.starts
    ordinary = (
        (before[forest.ends] == before[forest.starts]) & (widths > 1) & (widths <= max_length)
    )
    ordinary[nodes[nodes >= 0]] = False
    return on_uses, torch.nn.functional.softplus(take(logits, np.flatnonzero(ordinary))).sum()
