"""From the network's output to records."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

from ..heads import Head
from ..idioms.kinds import IDIOM
from ..nn.batch import Batch, Candidate
from ..nn.network import Output
from ..results.record import Find, Origin, Record, checksum
from ..sentiment_scale import leans
from ..trees.chart import Rank
from ..trees.forest import Ints
from .candidates import is_in_placeholder
from .inputs import DocSentence


def stored_columns(
    heads: Iterable[Head], output: Output, *, store_vectors: bool
) -> dict[str, Tensor]:
    """The heads' columns and the network's own, each with a row for every node."""
    columns: dict[str, Tensor] = {}
    for head in heads:
        columns |= head.columns(output)
    if output.mixture is not None:  # a word has none, which is stored as zeros
        columns["mixture"] = pad(output.mixture, (0, 0, output.forest.n_leaves, 0))
    if store_vectors:
        columns["vectors"] = output.hidden
    return columns


def make_records(
    sentences: Sequence[DocSentence],
    batch: Batch,
    output: Output,
    columns: Mapping[str, Tensor],
    origin: Origin,
) -> list[Record]:
    """A record for each sentence, whose first root must be the whole of it."""
    chars = np.concatenate([sentence.doc_words.bounds[sentence.place] for sentence in sentences])
    nodes, in_tree = _stored_nodes(batch, output, chars)
    spans = output.forest.spans[nodes]
    owners = batch.sentence_of[spans[:, 0]]
    edges = np.searchsorted(owners, np.arange(len(sentences) + 1)).tolist()
    n_nodes = np.bincount(owners[in_tree]).tolist()
    bounds = chars[spans - (0, 1), (0, 1)]
    arrays = {
        name: column.cpu().numpy().take(nodes, axis=0).reshape(len(nodes), -1)
        for name, column in columns.items()
    }
    judged = _judged_by_sentence(batch, output)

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
        for candidate, is_accepted in judged.get(index, ()):
            _add_find(record, sentence, candidate, is_accepted)
        records.append(record)
    return records


def _judged_by_sentence(batch: Batch, output: Output) -> dict[int, list[tuple[Candidate, bool]]]:
    """The expressions and the rejected idioms, in order, each with its alpha and its verdict."""
    accepted = set(output.accepted)
    judged = [(candidate, True) for candidate in output.suggested]
    for number, candidate in enumerate(batch.candidates):
        if number in accepted or candidate.kind == IDIOM:
            alpha = float(output.verdicts[number])
            judged.append((candidate._replace(alpha=alpha), number in accepted))
    by_sentence = defaultdict(list)
    for candidate, is_accepted in sorted(judged, key=lambda pair: pair[0].extent):
        sentence = int(batch.sentence_of[candidate.start])
        at = int(batch.offsets[sentence])
        local = candidate._replace(start=candidate.start - at, end=candidate.end - at)
        by_sentence[sentence].append((local, is_accepted))
    return by_sentence


def _add_find(
    record: Record, sentence: DocSentence, candidate: Candidate, is_accepted: bool
) -> None:
    """What a user rated gets exactly that score. A word that has only a score is no find."""
    rows = (record.offsets == sentence.chars(*candidate.extent)).all(axis=1).nonzero()[0]
    if not len(rows):
        return
    row = int(rows[0])
    values = record.origin.values
    if is_accepted and values and not math.isnan(candidate.valence):
        record.probs[row] = _with_mean(candidate.valence, leans(values))
    if candidate.end - candidate.start == 1 and not (is_accepted and candidate.meaning):
        return
    own = candidate.words
    words = dict.fromkeys(sentence.chars(at, at + 1) for at in own)
    if not candidate.id:  # a head may link the parts of one token, or a placeholder's name
        text = sentence.doc_words.text
        if len(words) == 1 or any(is_in_placeholder(text, start) for start, _ in words):
            return
    name = candidate.id or " ".join(sentence.words[at] for at in own).lower()
    alpha = None if candidate.is_node or math.isnan(candidate.alpha) else candidate.alpha
    find = Find(row, name, is_accepted, candidate.kind, candidate.meaning, tuple(words), alpha)
    record.finds.append(find)


def _stored_nodes(batch: Batch, output: Output, chars: Ints) -> tuple[Ints, NDArray[np.bool_]]:
    """Each sentence's tree down to tokens, then its other roots; and which are the former."""
    forest = output.forest
    order = forest.preorder
    trees = forest.trees[order]
    is_root = forest.roots[trees] == order
    is_first_tree = _is_new(batch.sentence_of[forest.starts[forest.roots]])
    # Inside a token of several words, a node has the same characters as the one before.
    starts, ends = chars[forest.starts[order], 0], chars[forest.ends[order] - 1, 1]
    is_new = _is_new(starts) | _is_new(ends)
    stored = is_root | (is_first_tree[trees] & is_new)
    return order[stored], is_first_tree[trees[stored]]


def _is_new(values: Ints) -> NDArray[np.bool_]:
    """Whether each differs from the one before."""
    return np.concatenate([[True], values[1:] != values[:-1]])


def _with_mean(sentiment: float, values: Sequence[float]) -> list[float]:
    """The distribution over the two nearest labels that has this expected value."""
    order = np.argsort(values)
    knots = np.array(values)[order]
    return [float(np.interp(sentiment, knots, order == label)) for label in range(len(values))]
