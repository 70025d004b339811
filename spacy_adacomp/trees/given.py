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
    n = lengths.sum()
    if len(brackets) < n - 2 * len(lengths):
        return None
    words, ends = np.arange(n), lengths.cumsum()
    keys = np.concatenate([_key(*brackets.T), _key(ends - lengths, ends), _key(words, words + 1)])
    keys.sort()
    keys = keys[np.append(True, keys[1:] != keys[:-1])]  # several times faster than np.unique
    if len(keys) != 2 * n - len(lengths):
        return None
    # In this order, what comes before a phrase is the next widest span with its start.
    starts, stops = keys >> 32, keys & 0xFFFFFFFF
    phrases = np.flatnonzero(stops - starts > 1)
    needed = np.concatenate([_key(stops[phrases - 1], stops[phrases]), _key(*roots.T)])
    places = np.searchsorted(keys, needed).clip(max=len(keys) - 1)
    if (keys[places] != needed).any():
        return None
    if not np.array_equal(roots, np.stack([ends - lengths, ends], axis=1)):
        return Forest.grow(roots, lambda a, b: stops[np.searchsorted(keys, _key(a, b)) - 1])

    # With one tree for each sentence, each span is one node, and only the heights are missing.
    left, right = phrases - 1, places[: len(phrases)]
    children = np.zeros((len(keys), 2), dtype=np.int64)
    children[phrases, 0], children[phrases, 1] = left, right
    heights, is_open = np.zeros(len(keys), dtype=np.int64), stops - starts > 1
    while len(phrases):
        heights[phrases] += 1
        waiting = is_open[left] | is_open[right]
        is_open[phrases] = waiting
        phrases, left, right = phrases[waiting], left[waiting], right[waiting]
    trees = np.searchsorted(ends, starts, side="right")
    return Forest.by_height(starts, stops, trees, children, places[-len(roots) :], heights)


def _key(starts: Ints, ends: Ints) -> Ints:
    return starts << 32 | ends
