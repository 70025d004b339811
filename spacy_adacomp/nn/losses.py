"""The losses on labels, on brackets and on the switch. Each is a sum over the batch."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from ..sentiment_scale import SENTENCE_POWER, leans, opinion_weights
from ..trees.chart import crossing_mask
from ..trees.forest import Ints, find_spans
from .batch import Batch, Role
from .network import Output
from .tensors import send, take

_TINY = 1e-9
#: The weight of a use that is no idiom's. There are many times as many.
_OTHER_KINDS = 0.4


def is_either(targets: NDArray[np.float32]) -> NDArray[np.bool_]:
    """(spans,) whether a row marks several labels of which any is right, and is no distribution."""
    return targets.sum(axis=1) > 1.5


def label_losses(
    batch: Batch,
    output: Output,
    spans: Ints,
    targets: NDArray[np.float32],
    values: Sequence[float] | None,
    sentence_power: float = SENTENCE_POWER,
) -> Tensor:
    """(spans,) of cross-entropy. Sentences combine as they do in a Doc's score.

    Args:
        targets: (spans, labels). A row is a distribution, or has 1 for each right label.
    """
    parts, owners = batch.cut(spans)
    nodes = output.find_nodes(parts)
    found = nodes >= 0  # a labelled span may have lost to one that crosses it
    probs = take(output.logits, nodes.clip(min=0)).softmax(dim=1)
    if len(parts) > len(spans):
        shares = probs.new_tensor(found)
        if values is not None:
            lean = probs.detach() @ probs.new_tensor(leans(values))
            shares = shares * opinion_weights(lean, sentence_power)
        rows, shares = send(owners, probs.device), shares.unsqueeze(1)
        totals = shares.new_zeros(len(spans), 1).index_add(0, rows, shares).clamp(min=_TINY)
        probs = probs.new_zeros(targets.shape).index_add(0, rows, shares * probs) / totals
        found = np.bincount(owners, found) > 0

    wanted = probs.new_tensor(targets)
    of_any = ((probs * wanted).sum(dim=1) + _TINY).log()
    of_each = ((probs + _TINY).log() * wanted).sum(dim=1)
    return -of_any.where(send(is_either(targets), probs.device), of_each) * probs.new_tensor(found)


def bracket_loss(batch: Batch, logits: Tensor, brackets: Ints) -> Tensor:
    """Cross-entropy for each gold bracket, and against each span that crosses one.

    Other spans are left open, so n-ary and partial trees need no binarising.
    """
    parts, _ = batch.cut(brackets)
    starts, ends = parts.T
    cells = batch.sentence_of[starts], batch.position[starts], batch.position[ends - 1]
    target = np.zeros(logits.shape, dtype=np.bool_)
    target[cells] = True
    known = target | crossing_mask(np.stack(cells, axis=1), *logits.shape[:2])
    # No bracket crosses into the padding, and one word is no choice.
    is_word = np.arange(logits.shape[1]) < batch.lengths[:, None, None]
    chosen = np.flatnonzero(np.triu(known & is_word, k=1))
    return binary_cross_entropy_with_logits(
        take(logits.flatten(), chosen), logits.new_tensor(target.ravel()[chosen]), reduction="sum"
    )


def switch_losses(
    batch: Batch, output: Output, uses: Ints, targets: NDArray[np.float32], max_length: int
) -> tuple[Tensor, Tensor]:
    """Cross-entropy on the labelled uses, and on ordinary phrases as negatives.

    A phrase is ordinary unless it touches a candidate that might be an idiom.

    Args:
        targets: (uses,) of idiomaticity.
    """
    logits, forest = output.switch_logits, output.forest
    assert logits is not None
    nodes = output.find_nodes(uses)
    verdicts = take(logits, nodes.clip(min=0)).float()
    candidates = find_spans(uses, batch.candidate_spans)
    has_tree = np.append(batch.roles, Role.IDIOM)[candidates] == Role.IDIOM
    if output.evidence_logits is not None:
        by_evidence = take(output.evidence_logits, candidates.clip(min=0))
        verdicts = verdicts.where(send(has_tree, verdicts.device), by_evidence)
    weights = np.where(has_tree, nodes >= 0, _OTHER_KINDS * (output.evidence_logits is not None))
    on_uses = binary_cross_entropy_with_logits(
        verdicts, verdicts.new_tensor(targets), verdicts.new_tensor(weights), reduction="sum"
    )
    doubtful = np.zeros(len(batch.words) + 1)
    may_be_node = (output.verdicts != 0) & (batch.roles <= Role.NODE)
    for start, end in batch.candidate_spans[may_be_node].tolist():
        doubtful[start + 1 : end + 1] = 1
    doubts_before = doubtful.cumsum()
    widths = forest.ends - forest.starts
    ordinary = doubts_before[forest.ends] == doubts_before[forest.starts]
    ordinary &= (widths > 1) & (widths <= max_length)
    ordinary[nodes[has_tree & (nodes >= 0)]] = False
    return on_uses, softplus(take(logits, np.flatnonzero(ordinary))).sum()
