"""The gold for a batch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..trees.forest import Ints, as_rows


class Label(NamedTuple):
    """Some words belong to one of `classes`. They may stretch over several sentences."""

    pieces: list[tuple[int, int, int]]  # sentence, start, end
    classes: tuple[int, ...]
    weight: float
    whole: bool  # the words are the whole text


class Labels(NamedTuple):
    """Many of `Label` as arrays."""

    pieces: Ints  # (pieces, 3)
    owners: Ints  # (pieces,) the label that each belongs to
    allowed: NDArray[np.float32]  # (labels, classes) 1 or 0
    weights: NDArray[np.float32]  # (labels,)
    whole: NDArray[np.bool_]  # (labels,)

    @classmethod
    def pack(cls, labels: Sequence[Label], n_classes: int) -> "Labels":
        allowed = np.zeros((len(labels), n_classes), dtype=np.float32)
        cells = as_rows((row, each) for row, label in enumerate(labels) for each in label.classes)
        allowed[cells[:, 0], cells[:, 1]] = 1
        pieces = as_rows(((*p, row) for row, label in enumerate(labels) for p in label.pieces), 4)
        weights = np.array([label.weight for label in labels], dtype=np.float32)
        whole = np.array([label.whole for label in labels], dtype=np.bool_)
        return cls(pieces[:, :3], pieces[:, 3], allowed, weights, whole)

    @classmethod
    def join(cls, parts: Sequence["Labels"], first_sentences: Sequence[int]) -> "Labels":
        """Each part's sentences are renumbered to begin at its entry of `first_sentences`."""
        joined = cls(*map(np.concatenate, zip(*parts, strict=True)))
        n_pieces = [len(part.owners) for part in parts]
        n_labels = np.array([len(part.whole) for part in parts])
        joined.pieces[:, 0] += np.repeat(first_sentences, n_pieces)
        joined.owners[:] += np.repeat(n_labels.cumsum() - n_labels, n_pieces)
        return joined

    def of_whole_texts(self) -> "Labels":
        kept = self.whole[self.owners]
        owners = (self.whole.cumsum() - 1)[self.owners[kept]]
        rows = self.whole
        return Labels(self.pieces[kept], owners, self.allowed[rows], self.weights[rows], rows[rows])


@dataclass
class Targets:
    """Spans are `(sentence, start, end)`."""

    labels: Labels
    brackets: dict[int, list[tuple[int, int]]] = field(default_factory=dict)  # by sentence
    uses: dict[tuple[int, int, int], float] = field(default_factory=dict)  # 1 if figurative
