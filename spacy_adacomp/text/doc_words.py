"""A Doc as words and sentences, aligned to it by characters."""

import copy
import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from .lines import sentence_breaks, starts_item
from .markup import hide_markup
from .words import MAX_WORDS, Words, read_token, read_words

_STOPS = ".!?\u3002"
_CLOSERS = frozenset("\"')]")
_PAUSES = frozenset({",", ";", ":", "--", "..."})


def token_bounds(doc: Doc) -> NDArray[np.int64]:
    """(tokens, 2) character offsets."""
    return doc.to_array(["IDX", "LENGTH"]).astype(np.int64).reshape(-1, 2).cumsum(axis=1)


class DocWords:
    """The words of a Doc. Ranges of words are `(start, end)`.

    A word has the character offsets of its token, so that it can always be a Span.
    """

    def __init__(self, doc: Doc) -> None:
        self._doc = weakref.ref(doc)  # so that this can be cached under its Doc
        self.text = doc.text
        self._visible = hide_markup(self.text)
        self._token_bounds = token_bounds(doc)
        self._set_words(read_words(self._visible, self._token_bounds.tolist()))

    def _set_words(self, words: Words) -> None:
        self.words, self.tokens = words
        self.bounds = self._token_bounds[self.tokens]  # (words, 2)
        self.starts: list[int] = self.bounds[:, 0].tolist()
        self.ends: list[int] = self.bounds[:, 1].tolist()

    @property
    def doc(self) -> Doc:
        doc = self._doc()
        assert doc is not None
        return doc

    def between(self, start_char: int, end_char: int) -> tuple[int, int]:
        """The words that these characters touch. The range may be empty."""
        return bisect_right(self.ends, start_char), bisect_left(self.starts, end_char)

    def exactly(self, start_char: int, end_char: int) -> tuple[int, int] | None:
        """The words within these characters; None if there are none, or one is cut."""
        start, end = self.between(start_char, end_char)
        if start < end and start_char <= self.starts[start] and self.ends[end - 1] <= end_char:
            return start, end
        return None

    def whole_tokens(self, start: int, end: int) -> tuple[int, int]:
        """Widen a range of words to the edges of their tokens."""
        return self.between(self.starts[start], self.ends[end - 1])

    def for_leaves(self, starts: Sequence[int], ends: Sequence[int]) -> "DocWords":
        """Words for a stored tree whose leaves have these characters: if they fit it, these.

        A release that read text by other rules may have stored a leaf that has no word now, or
        a sentence that has too many. Then each leaf is read on its own.
        """
        leaves = list(zip(starts, ends, strict=True))
        ranges = [self.between(*leaf) for leaf in leaves]
        if all(start < end for start, end in ranges) and ranges[-1][1] - ranges[0][0] <= MAX_WORDS:
            return self
        by_leaf = [
            read_token(self._visible[start:end]) or [self.text[start:end]] for start, end in leaves
        ]
        if sum(map(len, by_leaf)) > MAX_WORDS:
            by_leaf = [[" ".join(forms)] for forms in by_leaf]
        tokens = self._token_bounds[:, 1].searchsorted(starts, side="right").tolist()
        words = Words([], [])
        for token, forms in zip(tokens, by_leaf, strict=True):
            words.add(forms, token)
        reread = copy.copy(self)
        reread._set_words(words)
        return reread

    @cached_property
    def sentences(self) -> list[tuple[int, int]]:
        """The Doc's sentences, or our own if it has none."""
        if len(self.doc) > 1 and self.doc.has_annotation("SENT_START"):
            firsts = np.flatnonzero(self.doc.to_array("SENT_START") == 1)
            return self.cut(np.searchsorted(self.tokens, firsts).tolist())
        return self.cut(list(self._find_starts()))

    def cut(self, starts: list[int]) -> list[tuple[int, int]]:
        """Sentences that start at these words. One of over MAX_WORDS comes in pieces."""
        pieces = []
        for start, end in pairwise(sorted({0, *starts, len(self.words)})):
            while end - start > MAX_WORDS:
                options = range(start + MAX_WORDS, start, -1)
                edges = [i for i in options if self.tokens[i] != self.tokens[i - 1]]
                pauses = (i for i in edges[: MAX_WORDS // 2] if self.words[i - 1] in _PAUSES)
                pieces.append((start, start := next(pauses, edges[0])))
            pieces.append((start, end))
        return pieces

    def _find_starts(self) -> Iterator[int]:
        """After a line that ends one, and after a stop with the quotes and emoji that trail it."""
        line_starts = {0} | {bisect_left(self.starts, at) for at in sentence_breaks(self._visible)}
        yield from line_starts
        words = self.words
        for stop in [i for i, word in enumerate(words) if word[0] in _STOPS]:
            if words[stop].strip(_STOPS):
                continue
            if stop - 1 in line_starts and starts_item(self._visible, self.starts[stop - 1]):
                continue
            after = stop + 1
            while after < len(words) and self._trails(after):
                after += 1
            if after == len(words) or self.tokens[after] == self.tokens[after - 1]:
                continue
            # A lone stop ends a sentence even in text that is all lower case.
            lone = after == stop + 1 and not words[stop].startswith("..")
            if words[after][0] not in _STOPS + ",;" and (lone or not words[after][0].islower()):
                yield after

    def _trails(self, index: int) -> bool:
        word = self.words[index]
        if word in _CLOSERS:  # unless it opens the next word
            opens = index + 1 < len(self.words) and self.starts[index + 1] == self.ends[index]
            return self.starts[index] == self.ends[index - 1] or not opens
        return (ord(word[0]) >= 0x2600 and not word.isalnum() and word[0] not in _STOPS) or (
            word[0] in ":;" and len(word) > 1
        )
