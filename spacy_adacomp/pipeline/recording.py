"""From the network's output to records."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

from ..heads import Head
from ..nn.batch import Batch
from ..nn.network import Output
from ..results.record import Find, Origin, Record, checksum
from ..sentiment_scale import leans
from ..trees.chart import Rank
from ..trees.forest import Ints
from .inputs import DocSentence
from .settings import Settings

#: Outside the inventory, a phrase is reported only from this alpha up.
UNLISTED_THRESHOLD = 0.7


def stored_columns(heads: Iterable[Head], output: Output, settings: Settings) -> dict[str, Tensor]:
    """The heads' columns and the network's own, each with a row for every node."""
    columns: dict[str, Tensor] = {}
    for head in heads:
        columns |= head.columns(output)
    if output.mixture is not None:  # a word has none, which is stored as zeros
        columns["mixture"] = pad(output.mixture, (0, 0, output.forest.n_leaves, 0))
    if settings.store_vectors:
        columns["vectors"] = output.hidden
    return columns


def make_records(
    sentences: Sequence[DocSentence],
    batch: Batch,
    output: Output,
    columns: Mapping[str, Tensor],
    origin: Origin,
    settings: Settings,
) -> list[Record]:
    """A record for each sentence, whose first root must be the whole of it."""
    chars = np.concatenate([sentence.doc_words.bounds[sentence.place] for sentence in sentences])
    nodes, in_tree = _stored_nodes(batch, output, chars)
    spans = output.forest.spans[nodes]
    owners = batch.sentence_of[spans[:, 0]]
    edges = np.searchsorted(owners, np.arange(len(sentences) + 1)).tolist()
    n_nodes = np.bincount(owners[in_tree]).tolist()
    bounds = np.stack([chars[spans[:, 0], 0], chars[spans[:, 1] - 1, 1]], axis=1)
    spans -= batch.offsets[owners, None]
    arrays = {
        name: column.cpu().numpy()[nodes].reshape(len(nodes), -1)
        for name, column in columns.items()
    }
    accepted = set(output.accepted)
    verdicts = (number in accepted for number in count())

    records = []
    for index, sentence in enumerate(sentences):
        rows = slice(edges[index], edges[index + 1])
        start_char, end_char = sentence.extent
        record = Record(
            origin=origin,
            start_char=start_char,
            end_char=end_char,
            checksum=checksum(sentence.doc_words.text[start_char:end_char]),
            offsets=bounds[rows],
            columns={name: array[rows] for name, array in arrays.items()},
            n_nodes=n_nodes[index],
            brackets={sentence.chars(*span): name for span, name in sentence.brackets.items()},
            force_idioms=sentence.idiom_rank is Rank.FORCED_IDIOM,
        )
        if sentence.candidates or settings.unlisted_idioms:
            _add_finds(record, sentence, list(map(tuple, spans[rows].tolist())), verdicts, settings)
        records.append(record)
    return records


def _add_finds(
    record: Record,
    sentence: DocSentence,
    spans: list[tuple[int, int]],
    verdicts: Iterator[bool],
    settings: Settings,
) -> None:
    """`spans` has each row's words. An idiom that a user rated gets exactly that score."""
    values = record.origin.values
    for candidate in sentence.candidates:
        find = Find(spans.index(candidate.extent), candidate.id, next(verdicts))
        record.finds.append(find)
        if find.accepted and values and not math.isnan(candidate.valence):
            record.probs[find.row] = _with_mean(candidate.valence, leans(values))
    if settings.unlisted_idioms and "alpha" in record.columns:
        alpha = record.columns["alpha"]
        record.finds += _unlisted(sentence, spans[: record.n_nodes], alpha, settings)
    record.finds.sort(key=lambda find: spans[find.row])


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


def _with_mean(sentiment: float, values: Sequence[float]) -> list[float]:
    """The distribution over the two nearest labels that has this expected value."""
    order = np.argsort(values)
    knots = np.array(values)[order]
    return [float(np.interp(sentiment, knots, order == label)) for label in range(len(values))]


def _unlisted(
    sentence: DocSentence,
    spans: list[tuple[int, int]],
    alpha: NDArray[np.float32],
    settings: Settings,
) -> list[Find]:
    """The largest confident phrases that touch no listed candidate."""
    taken = {i for candidate in sentence.candidates for i in range(*candidate.extent)}
    threshold = max(UNLISTED_THRESHOLD, settings.idiom_threshold)
    finds = []
    for row in np.flatnonzero(alpha[: len(spans)] >= threshold).tolist():
        start, end = spans[row]
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            finds.append(Find(row, " ".join(sentence.words[start:end]).lower(), True))
    return finds
