"""CKY decoding of binary trees, under constraints."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from .forest import Ints

#: Up to this many words, a sentence's scores are summed alike in any batch.
_LEAST_BASE = 128


class Rank(IntEnum):
    """Why a span should be a node. Where two cross, the higher rank is kept."""

    IDIOM = 1
    BRACKET = 2
    FORCED_IDIOM = 3
    TOKEN = 4


class Chart:
    """The best tree under every span of a batch of sentences.

    A tree's score is the sum of its spans' scores. With probabilities as scores, the
    best tree is the one with the most correct brackets in expectation. Words are
    numbered through the whole batch. Takes O(n^3) time and O(n^2) memory a sentence.

    Args:
        scores: (sentences, n, n), from 0 to 1, by first and last word.
        lengths: (sentences,)
        keep: (spans, 3) of start, end and `Rank`.
        max_width: Spans wider than this will not be asked for.
    """

    def __init__(
        self, scores: NDArray[np.floating], lengths: Ints, keep: Ints, max_width: int | None = None
    ) -> None:
        n = scores.shape[1]
        self._sentence, self._position = _places(lengths)
        scores = with_constraints(scores, lengths, keep)

        widest = min(n, max_width or n)
        by_start = np.zeros((widest + 1, n + 1, len(lengths)))  # (width, start, sentence)
        by_end = np.zeros_like(by_start)  # (width, end, sentence)
        for width in range(2, widest + 1):
            count = n - width + 1
            pairs = by_start[1:width, :count] + by_end[width - 1 : 0 : -1, width:]
            best = pairs.max(axis=0) + scores.diagonal(width - 1, 1, 2).T  # (count, sentence)
            by_start[width, :count] = by_end[width, width:] = best
        self._best = by_start

    def split(self, starts: Ints, ends: Ints) -> Ints:
        """Where the best tree under each span divides. A `Splitter`."""
        sentence, start = self._sentence[starts, None], self._position[starts, None]
        widths = (ends - starts)[:, None]
        # Narrower spans repeat their last option, which cannot change the argmax.
        left = np.minimum(np.arange(1, widths.max()), widths - 1)  # (spans, options)
        total = (
            self._best[left, start, sentence] + self._best[widths - left, start + left, sentence]
        )
        return starts + 1 + total.argmax(axis=1)


def _places(lengths: Ints) -> tuple[Ints, Ints]:
    """Each word's sentence, and its position there."""
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    return sentence, np.arange(lengths.sum()) - (lengths.cumsum() - lengths)[sentence]


def with_constraints(
    scores: NDArray[np.floating], lengths: Ints, keep: Ints
) -> NDArray[np.float64]:
    """The scores with a bonus for each span to keep. See `Chart`."""
    result = scores.astype(np.float64, order="C")
    if len(keep):
        sentence, position = _places(lengths)
        starts, ends, ranks = keep.T
        cells = sentence[starts], position[starts], position[ends - 1]
        # A span crosses fewer than n others, so each rank outweighs all below it.
        np.add.at(result, cells, float(max(scores.shape[1], _LEAST_BASE)) ** ranks)
    return result


def crossing_mask(brackets: Ints, n_sentences: int, n: int) -> NDArray[np.bool_]:
    """(sentences, n, n) by first and last word: whether that span crosses a bracket.

    Args:
        brackets: (brackets, 3) of sentence, first word and last word.
    """
    sentences, firsts, lasts = brackets.T
    words = np.arange(n, dtype=np.int16)
    # For each word: how far the brackets that begin there reach, and those that end there.
    rightmost, leftmost = np.tile(words, (2, n_sentences, 1))
    np.maximum.at(rightmost, (sentences, firsts), lasts.astype(np.int16))
    np.minimum.at(leftmost, (sentences, lasts), firsts.astype(np.int16))

    # A span crosses a bracket that begins after its first word and ends beyond it, or the mirror.
    is_after = words[:, None] < words  # (first, last)
    from_inside = np.where(is_after, rightmost[:, None, :], 0)
    leaves_right = np.maximum.accumulate(from_inside, axis=2) > words
    from_inside = np.where(is_after, leftmost[:, :, None], n)
    leaves_left = np.minimum.accumulate(from_inside[:, ::-1], axis=1)[:, ::-1] < words[:, None]
    return leaves_right | leaves_left
