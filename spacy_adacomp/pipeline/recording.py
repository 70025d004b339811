"""From the network's output to records."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ..nn.batch import Batch
from ..nn.network import Output
from ..results.record import Extent, Find, Origin, Record, checksum
from ..sentiment_scale import leans
from ..trees.chart import Rank
from ..trees.forest import Ints
from .inputs import SentenceInput
from .settings import Settings

#: Outside the inventory, a phrase is reported only from this alpha up.
UNLISTED_THRESHOLD = 0.7


def make_records(
    plans: Sequence[SentenceInput], batch: Batch, output: Output, origin: Origin, settings: Settings
) -> list[Record]:
    """A record for each plan. Its first root must be the whole sentence."""
    forest = output.forest
    chars = np.concatenate([p.layout.bounds[p.offset :][: len(p.sentence.words)] for p in plans])
    nodes, in_tree = _stored_nodes(batch, output, chars)
    sentences = batch.sentence_of[forest.starts[nodes]]
    edges = np.searchsorted(sentences, np.arange(len(plans) + 1)).tolist()
    n_nodes = np.bincount(sentences[in_tree]).tolist()
    extents = np.stack([forest.starts[nodes], forest.ends[nodes]], axis=1)
    bounds = np.stack([chars[extents[:, 0], 0], chars[extents[:, 1] - 1, 1]], axis=1)
    columns = _columns(output, nodes, settings)
    extents -= batch.offsets[sentences, None]

    records, accepted, number = [], set(output.accepted), 0
    for index, plan in enumerate(plans):
        part = slice(edges[index], edges[index + 1])
        rows = {name: column[part] for name, column in columns.items()}
        start_char, end_char = bounds[part.start].tolist()
        finds: list[Find] = []
        if plan.idioms or settings.unlisted_idioms:
            spans = list(map(tuple, extents[part].tolist()))
            for candidate, idiom in zip(plan.sentence.candidates, plan.idioms, strict=True):
                row = spans.index(candidate[:2])
                finds.append(Find(row, idiom.id, number in accepted))
                if number in accepted and idiom.sentiment is not None and origin.values:
                    rows["probs"][row] = _with_mean(idiom.sentiment, leans(origin.values))
                number += 1
            if settings.unlisted_idioms and "alpha" in rows:
                finds += _unlisted(plan, spans[: n_nodes[index]], rows["alpha"], settings)
            finds.sort(key=lambda find, spans=spans: spans[find.row])  # type: ignore[misc]
        record = Record(
            origin=origin,
            start_char=start_char,
            end_char=end_char,
            checksum=checksum(plan.layout.text[start_char:end_char]),
            offsets=bounds[part],
            columns=rows,
            n_nodes=n_nodes[index],
            brackets=_brackets(plan),
            force_idioms=plan.sentence.idiom_rank is Rank.FORCED_IDIOM,
            finds=finds,
        )
        records.append(record)
    return records


def _brackets(plan: SentenceInput) -> dict[Extent, str]:
    """The parser's brackets, in characters."""
    starts, ends, at = plan.layout.starts, plan.layout.ends, plan.offset
    return {
        (starts[at + start], ends[at + end - 1]): category
        for (start, end), category in plan.brackets.items()
    }


def _stored_nodes(batch: Batch, output: Output, chars: Ints) -> tuple[Ints, NDArray[np.bool_]]:
    """Each sentence's tree down to tokens, then its other roots; and which are the former."""
    forest = output.forest
    order = forest.preorder
    trees = forest.trees[order]
    is_root = forest.roots[trees] == order
    is_first_tree = np.diff(batch.sentence_of[batch.roots[:, 0]], prepend=-1) > 0
    # Inside a token of several words, a node has the same characters as the one before.
    starts, ends = chars[forest.starts[order], 0], chars[forest.ends[order] - 1, 1]
    is_new = (np.diff(starts, prepend=-1) != 0) | (np.diff(ends, prepend=-1) != 0)
    stored = is_root | (is_first_tree[trees] & is_new)
    return order[stored], is_first_tree[trees[stored]]


def _columns(output: Output, nodes: Ints, settings: Settings) -> dict[str, NDArray[np.float32]]:
    """Each is (nodes, width). A record stores whatever names are given here."""
    mixture = output.mixture
    if mixture is not None:  # a word has none, which is stored as zeros
        mixture = mixture.new_zeros(len(output.forest), mixture.shape[1])
        mixture[output.forest.n_leaves :] = output.mixture  # type: ignore[assignment]
    tensors: dict[str, Tensor | None] = {
        "probs": output.logits.softmax(dim=1),
        "alpha": output.alpha,
        "mixture": mixture,
        "vectors": output.hidden if settings.store_vectors else None,
    }
    return {
        name: tensor.cpu().numpy()[nodes].reshape(len(nodes), -1)
        for name, tensor in tensors.items()
        if tensor is not None
    }


def _with_mean(sentiment: float, values: Sequence[float]) -> list[float]:
    """The distribution over the two nearest labels that has this expected value."""
    order = np.argsort(values)
    knots = np.array(values)[order]
    return [float(np.interp(sentiment, knots, order == label)) for label in range(len(values))]


def _unlisted(
    plan: SentenceInput,
    spans: list[tuple[int, int]],
    alpha: NDArray[np.float32],
    settings: Settings,
) -> list[Find]:
    """The largest confident phrases that touch no listed candidate."""
    taken = {i for candidate in plan.sentence.candidates for i in range(*candidate[:2])}
    threshold = max(UNLISTED_THRESHOLD, settings.idiom_threshold)
    finds = []
    for row in np.flatnonzero(alpha[: len(spans)] >= threshold).tolist():
        start, end = spans[row]
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            finds.append(Find(row, " ".join(plan.sentence.words[start:end]).lower(), True))
    return finds
