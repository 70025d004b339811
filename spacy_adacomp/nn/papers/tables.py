"""Learned vectors for the words and phrases of a training corpus."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...trees.forest import Forest, Ints
from ..batch import Source
from ..memory import Memory
from ..sized import DataSized, resize
from ..tensors import from_bytes, send, to_bytes

#: A corpus as the words of each text.
Texts = Sequence[Sequence[str]]


class LookupTable(DataSized):
    """A vector for each of some strings, whatever their letter case.

    The gradient is sparse, so a step need touch only the rows that its batch used.
    """

    spellings: Tensor  # the strings, as JSON
    keeps_start = True

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.width = width
        self.rows = nn.Parameter(torch.zeros(0, width))
        self.register_buffer("spellings", from_bytes(b"[]"))
        self._numbers: dict[str, int] = {}

    def _load_from_state_dict(self, *args: Any) -> None:
        super()._load_from_state_dict(*args)
        self._numbers = _number(json.loads(to_bytes(self.spellings)))

    def fill(self, strings: Sequence[str], vectors: Tensor) -> None:
        """Replace the contents. The strings must be in lower case."""
        self._numbers = _number(strings)
        self.spellings = from_bytes(json.dumps(strings).encode()).to(self.rows.device)
        resize(self.rows, len(strings))
        self.rows.data.copy_(vectors)

    def find(self, strings: Iterable[str]) -> Ints:
        """Each string's row, or -1."""
        return np.array([self._numbers.get(text.lower(), -1) for text in strings], dtype=np.int64)

    def forward(self, rows: Ints) -> Tensor:
        """(len(rows), width), with zeros for -1."""
        listed = np.flatnonzero(rows >= 0)
        if len(listed) == len(rows):
            return nn.functional.embedding(send(rows, self.rows.device), self.rows, sparse=True)
        places, rows_there = send(np.stack([listed, rows[listed]]), self.rows.device)
        vectors = nn.functional.embedding(rows_there, self.rows, sparse=True)
        return vectors.new_zeros(len(rows), self.width).index_copy(0, places, vectors)


def _number(strings: Sequence[str]) -> dict[str, int]:
    return {text: number for number, text in enumerate(strings)}


class PhraseMemory(LookupTable, Memory):
    """The retrieval model of Liu et al. (2017), equation 5: h_n = M[k].

    Args:
        min_count: A run of words gets a row if the training texts have it this often.
    """

    retrieves = True

    def __init__(self, *, width: int, min_count: int) -> None:
        super().__init__(width=width)
        self.min_count = min_count

    def check_widths(self, *, hidden_width: int, switch_width: int) -> None:
        if self.width != hidden_width:
            raise ValueError(
                f"The switch has hidden_width={hidden_width}, but its memory has {self.width}."
            )

    def finish_start(self, source: Source, encoder: nn.Module, max_length: int) -> None:
        table = next(
            (module for module in encoder.modules() if isinstance(module, LookupTable)), None
        )

        def embed(words: list[str]) -> Tensor:
            if table is None:
                return torch.zeros(len(words), self.width)
            return table(table.find(words))

        self.collect(source.texts, max_length, embed)

    @torch.no_grad()
    def collect(self, texts: Texts, max_length: int, embed: Callable[[list[str]], Tensor]) -> None:
        """Begin each phrase at the mean of its words' vectors, which `embed` gives."""
        counts = Counter(
            tuple(words[start : start + length])
            for words in ([word.lower() for word in text] for text in texts)
            for length in range(2, max_length + 1)
            for start in range(len(words) - length + 1)
        )
        phrases = [phrase for phrase, count in counts.items() if count >= self.min_count]
        numbers: dict[str, int] = {}
        words = [numbers.setdefault(word, len(numbers)) for phrase in phrases for word in phrase]
        vectors = embed(list(numbers)).cpu()
        if vectors.shape[1] != self.width:
            vectors = vectors @ nn.init.orthogonal_(torch.empty(vectors.shape[1], self.width))
        offsets = torch.tensor([0, *map(len, phrases)]).cumsum(dim=0)[:-1]
        means = nn.functional.embedding_bag(torch.tensor(words, dtype=torch.long), vectors, offsets)
        self.fill([" ".join(phrase) for phrase in phrases], means)

    def look_up(self, words: Sequence[str], forest: Forest, nodes: Ints) -> tuple[Ints, Tensor]:
        spans = zip(forest.starts[nodes].tolist(), forest.ends[nodes].tolist(), strict=True)
        rows = self.find(" ".join(words[start:end]) for start, end in spans)
        return nodes[rows >= 0], self(rows[rows >= 0])
