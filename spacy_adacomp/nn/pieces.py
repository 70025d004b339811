"""A transformer's input: words as pieces, in windows that fit it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..trees.forest import Ints
from .batch import Batch

#: More of one word, such as a long URL, would only crowd out its context.
_MAX_CHARACTERS, _MAX_PIECES = 200, 32


class Windows(NamedTuple):
    ids: Ints  # (windows, longest), with special tokens and padding
    mask: Ints  # (windows, longest) 0 for padding
    places: Ints  # (pieces,) where in the flattened windows to read each piece
    counts: Ints  # (words,) the number of pieces in each word


class PieceSplitter:
    """Cuts a batch into windows of at most `window` pieces, special tokens included.

    A sentence that fits is one window. A longer one becomes windows that overlap by half
    or more, and each piece is read from the window in which it is nearest the middle.

    Args:
        tokenizer: A `tokenizers.Tokenizer`.
        filler: The id for padding, and for a word that the tokeniser discards.
    """

    def __init__(self, tokenizer: Any, *, window: int, filler: int) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a text is only text
        self.tokenizer, self.window, self.filler = tokenizer, window, filler
        sample = tokenizer.encode("a")
        places = [place for place, text in enumerate(sample.sequence_ids) if text is not None]
        self.before, self.after = sample.ids[: places[0]], sample.ids[places[-1] + 1 :]
        self.room = window - len(self.before) - len(self.after)
        if self.room < 2:
            raise ValueError(
                f"This transformer needs a window of at least {window - self.room + 2} pieces, "
                f"but got {window}."
            )

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state
        self.tokenizer.encode_special_tokens = True  # a copied tokeniser forgets this

    def split(self, word: str) -> list[int]:
        # Byte-level vocabularies, such as RoBERTa's, hold each word with the space before it.
        encoding = self.tokenizer.encode(" " + word[:_MAX_CHARACTERS], add_special_tokens=False)
        return encoding.ids[:_MAX_PIECES] or [self.filler]

    def __call__(self, batch: Batch) -> Windows:
        pieces = {word: self.split(word) for word in dict.fromkeys(batch.words)}
        rows: list[list[int]] = []
        row_of, column_of = [], []
        for start, end in pairwise([*batch.offsets.tolist(), len(batch.words)]):
            ids = [piece for word in batch.words[start:end] for piece in pieces[word]]
            starts, nearest = _cover(len(ids), self.room)
            row_of.append(len(rows) + nearest)
            column_of.append(len(self.before) + np.arange(len(ids)) - starts[nearest])
            rows += [self.before + ids[s : s + self.room] + self.after for s in starts.tolist()]
        padded = _pad(rows, self.filler)
        return Windows(
            ids=padded,
            mask=_pad([[1] * len(row) for row in rows], 0),
            places=np.concatenate(row_of) * padded.shape[1] + np.concatenate(column_of),
            counts=np.array([len(pieces[word]) for word in batch.words]),
        )


def _cover(length: int, room: int) -> tuple[Ints, Ints]:
    """Where each window starts, and each piece's window."""
    last = max(length - room, 0)
    starts = np.array([*range(0, last, room // 2), last])
    middles = starts + (room - 1) / 2
    return starts, np.searchsorted((middles[:-1] + middles[1:]) / 2, np.arange(length))


def _pad(rows: Sequence[list[int]], value: int) -> Ints:
    longest = max(map(len, rows))
    return np.array([row + [value] * (longest - len(row)) for row in rows], dtype=np.int64)
