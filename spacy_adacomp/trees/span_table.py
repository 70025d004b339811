"""Spans of one sequence of words, with a row of numbers for each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .forest import Ints


@dataclass(frozen=True)
class SpanTable:
    """All gold has this form, so that it can be stored, drawn and changed without knowing it."""

    bounds: Ints  # (spans, 2) the first word, and the one after the last
    values: NDArray[np.float32]  # (spans, width)

    @classmethod
    def of(cls, rows: Iterable[Sequence[float]], *, width: int) -> "SpanTable":
        """From rows of a start, an end and `width` values."""
        table = np.array(list(rows), dtype=np.float64).reshape(-1, 2 + width)
        return cls(table[:, :2].astype(np.int64), table[:, 2:].astype(np.float32))

    @classmethod
    def join(cls, tables: Sequence["SpanTable"], offsets: Ints | None = None) -> "SpanTable":
        """One after another. The spans of each are moved on by its entry of `offsets`."""
        bounds = np.concatenate([table.bounds for table in tables])
        if offsets is not None:
            bounds += np.repeat(offsets, [len(table) for table in tables])[:, None]
        return cls(bounds, np.concatenate([table.values for table in tables]))

    def __len__(self) -> int:
        return len(self.bounds)

    def __getitem__(self, rows: Ints | NDArray[np.bool_]) -> "SpanTable":
        return SpanTable(self.bounds[rows], self.values[rows])

    @property
    def lengths(self) -> Ints:
        return self.bounds[:, 1] - self.bounds[:, 0]


def spread(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, end to end."""
    places = lengths.cumsum() - lengths
    return np.arange(lengths.sum()) + (starts - places).repeat(lengths)
