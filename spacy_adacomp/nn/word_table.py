"""Pretrained word vectors, compressed by product quantisation."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..trees.forest import Ints
from .sized import DataSized
from .tensors import send, take, to_bytes

_STRETCHED = re.compile(r"(.)\1{2,}")
_CENTROIDS = 256  # so that a code is one byte
_PART_WIDTH = 3


class WordTable(DataSized):
    """Fixed vectors for lower-cased words, at one byte for each three dimensions.

    A word that is not listed is tried with its stretched letters shortened ("goood"),
    and otherwise gets zeros. A new table lists no words, until it loads some.
    """

    spellings: Tensor  # the words in UTF-8, one to a line
    codes: Tensor  # (words, parts)
    centroids: Tensor  # (parts * 256, 3)

    def __init__(self, *, width: int) -> None:
        super().__init__()
        if width % _PART_WIDTH:
            raise ValueError(
                f"The vectors' width must be a multiple of {_PART_WIDTH}, not {width}."
            )
        self.width = width
        parts = width // _PART_WIDTH
        self.register_buffer("spellings", torch.zeros(0, dtype=torch.uint8))
        self.register_buffer("codes", torch.zeros(0, parts, dtype=torch.uint8))
        self.register_buffer("centroids", torch.zeros(parts * _CENTROIDS, _PART_WIDTH))
        self._rows: dict[str, int] = {}

    def _load_from_state_dict(self, *args: Any) -> None:
        super()._load_from_state_dict(*args)
        words = to_bytes(self.spellings).decode().split("\n")
        self._rows = dict(zip(words, range(len(self.codes)), strict=False))

    def _row(self, word: str) -> int:
        row = self._rows.get(word)
        if row is None:
            row = self._rows.get(_STRETCHED.sub(r"\1\1", word))
        return self._rows.get(_STRETCHED.sub(r"\1", word), -1) if row is None else row

    def find(self, words: Sequence[str]) -> Ints:
        """Each word's row, or -1."""
        return np.array([self._row(word.lower()) for word in words], np.int64)

    def forward(self, words: Sequence[str]) -> Tensor:
        """(words, width)"""
        if not self._rows:
            return self.centroids.new_zeros(len(words), self.width)
        rows = self.find(words)
        codes = take(self.codes, rows.clip(min=0)).long()
        codes += torch.arange(codes.shape[1], device=codes.device) * _CENTROIDS
        known = send(rows >= 0, codes.device)
        return torch.embedding(self.centroids, codes).flatten(1) * known.unsqueeze(1)
