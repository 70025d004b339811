"""The training objective: labels, brackets and the switch."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from ..sentiment_scale import leans, opinion_weights
from ..trees.chart import crossing_mask
from ..trees.forest import Ints, as_rows, find_spans
from .batch import Batch
from .network import Output
from .targets import Labels, Targets
from .tensors import send, take


def in_batch(batch: Batch, spans: Ints) -> Ints:
    """From (spans, 3) of sentence, start and end to (spans, 2) in the batch's numbering."""
    return spans[:, 1:] + batch.offsets[spans[:, :1]]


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
    if len(whole := targets.labels.whole):
        by_label = label_losses(batch, output, targets.labels, values)
        for name, chosen in ("phrases", ~whole), ("texts", whole):
            if chosen.any():
                losses[name] = take(by_label, np.flatnonzero(chosen)).sum()
    if targets.brackets and output.bracket_logits is not None:
        losses["brackets"] = bracket_loss(batch, output.bracket_logits, targets.brackets)
    if output.switch_logits is not None and max_length:
        losses["uses"], losses["ordinary"] = switch_losses(batch, output, targets.uses, max_length)
    return losses


def label_losses(
    batch: Batch, output: Output, labels: Labels, values: Sequence[float] | None
) -> Tensor:
    """(labels,) of -weight * log P(classes). Sentences combine as they do in a Doc's score."""
    nodes = _nodes(output, in_batch(batch, labels.pieces))
    probs = take(output.logits, nodes.clip(min=0)).softmax(dim=1)
    likelihood = (probs * probs.new_tensor(labels.allowed[labels.owners])).sum(dim=1)
    found = nodes >= 0  # a labelled span may have lost to one that crosses it
    if len(nodes) > len(labels.weights):
        share = probs.new_tensor(found)
        if values is not None:
            share = share * opinion_weights(probs.detach() @ probs.new_tensor(leans(values)))
        owners, zeros = send(labels.owners, probs.device), probs.new_zeros(len(labels.weights))
        total = zeros.index_add(0, owners, share).clamp(min=1e-9)
        likelihood = zeros.index_add(0, owners, share * likelihood) / total
        found = np.bincount(labels.owners, found) > 0
    return probs.new_tensor(-labels.weights * found) * (likelihood + 1e-9).log()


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
    batch: Batch, output: Output, uses: dict[tuple[int, int, int], float], max_length: int
) -> tuple[Tensor, Tensor]:
    """Cross-entropy on the labelled uses, and on ordinary phrases as negatives.

    A phrase is ordinary unless it touches a candidate that might be an idiom.
    """
    logits, forest = output.switch_logits, output.forest
    assert logits is not None
    nodes = _nodes(output, in_batch(batch, as_rows(uses, 3)))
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
    return on_uses, softplus(take(logits, np.flatnonzero(ordinary))).sum()
