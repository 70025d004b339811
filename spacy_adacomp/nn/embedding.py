"""A vector for any string, with no context."""

import re
import struct
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from .batch import Batch
from .tensors import send, take
from .word_table import WordTable

_RUNS = re.compile(r"(.)\1+")
_LONGEST = 40  # characters of a word that the features look at


@lru_cache(maxsize=1 << 16)
def _hashes(word: str) -> bytes:
    """Seven 32-bit hashes: two of the word itself, then its shape and affixes."""
    lower = word.lower()
    if word.isalpha() and word.islower():  # as most are
        shape = "x" * min(len(word), 2)
    else:
        shape = _RUNS.sub(r"\1\1", "".join(map(_kind_of, word)))
    features = lower, lower[::-1], shape, lower[:3], lower[:5], lower[-2:], lower[-4:]
    hashes = [zlib.crc32(text.encode(), seed) for seed, text in enumerate(features)]
    return struct.pack("7I", *hashes)


def _kind_of(c: str) -> str:
    return "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c


def hash_words(words: Sequence[str]) -> NDArray[np.uint32]:
    """(words, 7)"""
    packed = b"".join([_hashes(word[:_LONGEST]) for word in words])
    return np.frombuffer(packed, dtype=np.uint32).reshape(len(words), -1)


class WordEmbedding(nn.Module):
    """A fixed pretrained vector, beside learned vectors for hashed spelling features.

    The features carry letter case, and are all that an unseen word has. In training, a
    share `word_dropout` of the words is made to look unseen.
    """

    def __init__(
        self, *, width: int, vector_width: int, hash_rows: int, hash_width: int, word_dropout: float
    ) -> None:
        super().__init__()
        if not 0 <= word_dropout <= 1:
            raise ValueError(f"`word_dropout` must be from 0 to 1, but got {word_dropout}.")
        self.width = width
        self.word_dropout = word_dropout
        self.table = WordTable(width=vector_width)
        self.features = nn.Parameter(torch.empty(hash_rows, hash_width))
        self.project = nn.Linear(vector_width + hash_width, width)
        self.dropout = nn.Dropout(0.0)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        nn.init.normal_(self.features, std=0.02)

    def forward(self, batch: Batch) -> Tensor:
        """(types, width) for each of `batch.word_types`."""
        words = batch.word_types[0]
        hashes = hash_words(words).astype(np.int64)
        vectors = self.table(words)
        if self.training:
            unseen = (torch.rand(len(words)) < self.word_dropout).numpy()
            hashes[unseen, :2] = torch.randint(1 << 31, (int(unseen.sum()), 2)).numpy()
            vectors = vectors * send(~unseen[:, None], vectors.device)
        features = take(self.features, hashes % len(self.features)).sum(dim=1)
        return self.project(self.dropout(torch.cat([vectors, features], dim=1)))
