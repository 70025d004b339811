"""Trees that need no decoding, because their brackets leave nothing open."""

import numpy as np

from .forest import Forest, Ints


def given_forest(roots: Ints, lengths: Ints, brackets: Ints) -> Forest | None:
    """The tree under each root, in O(n log n) time. It is the one that `Chart` would find.

    None unless the brackets are exactly one binary tree for each sentence, and each root
    is a node. Brackets may repeat, and those of single words and sentences may be left out.

    Args:
        lengths: (sentences,) whose words are numbered in one sequence.
    """
    n, ends = lengths.sum(), lengths.cumsum()
    words = np.arange(n)
    keys = np.unique(
        np.concatenate([_key(*brackets.T), _key(ends - lengths, ends), _key(words, words + 1)])
    )
    if len(keys) != 2 * n - len(lengths):
        return None
    # In this order, what comes before a phrase is the next widest span with its start.
    starts, stops = keys >> 32, keys & 0xFFFFFFFF
    phrases = np.flatnonzero(stops - starts > 1)
    needed = np.concatenate([_key(stops[phrases - 1], stops[phrases]), _key(*roots.T)])
    if (keys[np.searchsorted(keys, needed).clip(max=len(keys) - 1)] != needed).any():
        return None
    return Forest.grow(roots, lambda a, b: stops[np.searchsorted(keys, _key(a, b)) - 1])


def _key(starts: Ints, ends: Ints) -> Ints:
    return starts << 32 | ends
