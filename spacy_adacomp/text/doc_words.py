"""A Doc as words and sentences, aligned to it by characters."""

import copy
import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc

from .lines import sentence_breaks, starts_item
from .markup import hide_markup
from .words import MAX_WORDS, Words, read_token, read_words

_STOPS = ".!?\u3002"
_FIRST_SYMBOL = "\u2600"
_CLOSERS = frozenset("\"')]")
_PAUSES = frozenset({",", ";", ":", "--", "..."})


def token_bounds(doc: Doc) -> NDArray[np.int64]:
    """(tokens, 2) character offsets."""
    return doc.to_array([IDX, LENGTH]).astype(np.int64).reshape(-1, 2).cumsum(axis=1)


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
        return self.cut(self._find_starts())

    def cut(self, starts: Iterable[int]) -> list[tuple[int, int]]:
        """Sentences that start at these words. One of over MAX_WORDS comes in pieces."""
        pieces = []
        for start, end in pairwise(sorted({0, *starts, len(self.words)})):
            while end - start > MAX_WORDS:
                middle = self._best_cut(start)
                pieces.append((start, middle))
                start = middle
            pieces.append((start, end))
        return pieces

    def _best_cut(self, start: int) -> int:
        """The end of a piece that starts here: after a late pause, or else as late as can be."""
        latest_first = range(start + MAX_WORDS, start, -1)
        edges = [index for index in latest_first if self._starts_token(index)]
        for edge in edges[: MAX_WORDS // 2]:
            if self.words[edge - 1] in _PAUSES:
                return edge
        return edges[0]

    def _starts_token(self, index: int) -> bool:
        return self.tokens[index] != self.tokens[index - 1]

    def _find_starts(self) -> set[int]:
        """After a line that ends a sentence, and after a stop."""
        line_starts = {0} | {bisect_left(self.starts, at) for at in sentence_breaks(self._visible)}
        stops = [index for index, word in enumerate(self.words) if not word.strip(_STOPS)]
        starts = set(line_starts)
        for stop in stops:
            if stop - 1 in line_starts and starts_item(self._visible, self.starts[stop - 1]):
                continue  # the "1." of a list
            if start := self._start_after(stop):
                starts.add(start)
        return starts

    def _start_after(self, stop: int) -> int | None:
        """Where a sentence starts after this stop and what trails it, if one does."""
        after = stop + 1
        while after < len(self.words) and self._trails(after):
            after += 1
        if after == len(self.words) or not self._starts_token(after):
            return None
        first_character = self.words[after][0]
        # A lone stop ends a sentence even in text that is all lower case.
        is_lone = after == stop + 1 and not self.words[stop].startswith("..")
        if first_character in _STOPS + ",;" or (first_character.islower() and not is_lone):
            return None
        return after

    def _trails(self, index: int) -> bool:
        """Whether this closing mark, emoji or emoticon belongs to the sentence before it."""
        word = self.words[index]
        if word in _CLOSERS:
            touches_previous = self.starts[index] == self.ends[index - 1]
            touches_next = self.starts[index + 1 : index + 2] == [self.ends[index]]
            return touches_previous or not touches_next
        is_symbol = word[0] >= _FIRST_SYMBOL and not word.isalnum() and word[0] not in _STOPS
        is_emoticon = word[0] in ":;" and len(word) > 1
        return is_symbol or is_emoticon
