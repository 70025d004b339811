"""Reading targets, their opinion words and aspects from records. No model is needed.

Only the rows of a record's leaves are read. A row's columns are:

    targets:  over its words, the sums of `weight * logit` for each label, and of `weight`
    opinions: its number of words; and for its first, the offset and the length of the opinion
    aspects:  the probabilities that its first word begins an aspect, and that it continues one
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .doc_scores import SentencePart
from .record import Extent, Record

TARGET_LABELS = "negative", "neutral", "positive"
TARGETS, OPINIONS, ASPECTS = "targets", "opinions", "aspects"


def has_targets(record: Record) -> bool:
    return TARGETS in record.columns


def has_aspects(record: Record) -> bool:
    return ASPECTS in record.columns


def target_probs(parts: Sequence[SentencePart]) -> NDArray[np.float64] | None:
    """For each of `TARGET_LABELS`. None without words, or if a part has no target scores."""
    if not parts or not all(has_targets(part.record) for part in parts):
        return None
    rows = [leaf_column(part.record, TARGETS)[_leaves_of(part)] for part in parts]
    return pooled_probs(np.concatenate(rows).sum(axis=0, dtype=np.float64))


def pooled_probs(sums: NDArray[Any]) -> NDArray[Any]:
    """(..., labels) from sums of rows of the targets column: the softmax of the mean logits."""
    logits = sums[..., :-1] / sums[..., -1:]
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def opinion_extent(parts: Sequence[SentencePart]) -> Extent | None:
    """The words that most likely give the opinion of a target, even of a neutral one.

    They are those that its weightiest word points to. None where `target_probs` is.
    """
    if not parts or not all(has_targets(part.record) for part in parts):
        return None
    weights = [leaf_column(part.record, TARGETS)[_leaves_of(part), -1] for part in parts]
    part, of_part = max(zip(parts, weights, strict=True), key=lambda pair: pair[1].max())
    start, end = leaf_opinions(part.record)[_leaves_of(part)][of_part.argmax()].tolist()
    return start, end


def leaf_opinions(record: Record) -> NDArray[np.int64]:
    """(leaves, 2) the characters of the opinion that each leaf points to."""
    n_words, offsets, lengths = leaf_column(record, OPINIONS).astype(np.int64).T
    leaf_of = np.repeat(np.arange(len(n_words)), n_words)
    firsts = n_words.cumsum() - n_words + offsets
    starts, ends = map(np.array, record.leaves)
    return np.stack([starts[leaf_of[firsts]], ends[leaf_of[firsts + lengths - 1]]], axis=1)


def find_aspects(record: Record) -> list[tuple[Extent, NDArray[np.float64] | None]]:
    """Each one's extent and its `target_probs`. They are in order, and none overlaps another."""
    if not has_aspects(record):
        return []
    found = []
    for start, end in decode_aspects(leaf_column(record, ASPECTS)):
        rows = record.leaf_rows[start:end]
        probs = None
        if has_targets(record):
            probs = pooled_probs(record.columns[TARGETS][rows].sum(axis=0, dtype=np.float64))
        found.append(((record.offsets.item(rows[0], 0), record.offsets.item(rows[-1], 1)), probs))
    return found


def decode_aspects(probs: NDArray[Any]) -> list[tuple[int, int]]:
    """Ranges of the rows of (words, 2). A word is in an aspect if that is likelier than not."""
    ranges: list[tuple[int, int]] = []
    for word, (begins, continues) in enumerate(zip(*probs.T.tolist(), strict=True)):
        if begins + continues > 0.5:
            is_joined = bool(ranges) and ranges[-1][1] == word and continues > begins
            start = ranges.pop()[0] if is_joined else word
            ranges.append((start, word + 1))
    return ranges


def leaf_column(record: Record, name: str) -> NDArray[np.float32]:
    """A column's rows for the leaves, from left to right."""
    return record.columns[name][record.leaf_rows]


def _leaves_of(part: SentencePart) -> slice:
    starts, ends = part.record.leaves
    return slice(bisect_left(starts, part.start_char), bisect_right(ends, part.end_char))
