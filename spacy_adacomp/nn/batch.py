"""What the network is asked: sentences, and the same gathered into one batch."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from ..trees.chart import Rank
from ..trees.forest import Ints, as_rows

#: The memory row of a possible idiom that the model was not trained on.
UNKNOWN_ROW = 0


class Candidate(NamedTuple):
    """A span of two or more words that could be an idiom."""

    start: int
    end: int
    row: int = UNKNOWN_ROW  # in the switch's memory
    edits: int = 0  # how far the words are from the dictionary form
    valence: float = math.nan  # a sentiment to use in place of the memory's
    alpha: float = math.nan  # a verdict to use in place of the switch's
    priority: int = 0  # the higher wins where two overlap


@dataclass
class Sentence:
    """One sentence's words, and spans of them as `(start, end)`."""

    words: list[str]
    roots: list[tuple[int, int]]  # a tree is built under each
    keep: list[tuple[int, int, Rank]] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)  # no two with one extent
    idiom_rank: Rank = Rank.FORCED_IDIOM


class Source:
    """The spaCy objects that sentences come from, for encoders that need more than words.

    Args:
        texts: When training starts, the words of each training text. They are read if asked for.
    """

    def __init__(self, vocab: Any, docs: Sequence[Any], texts: Iterable[list[str]] = ()) -> None:
        self.vocab = vocab
        self._texts = texts
        self.docs = list(docs)
        #: Where each Doc starts when the tokens are numbered in one sequence; then the end.
        self.offsets = [0, *accumulate(map(len, self.docs))]
        #: (tokens, width) a tok2vec layer's output, once it has run.
        self.vectors: Tensor | None = None
        self._starts = dict(zip(map(id, self.docs), self.offsets, strict=False))

    @cached_property
    def texts(self) -> list[list[str]]:
        return list(self._texts)

    def start_of(self, doc: Any) -> int:
        return self._starts[id(doc)]


class Batch:
    """Sentences with their words numbered in one sequence.

    Args:
        threshold: A candidate is an idiom from this alpha up.
        tokens: For each word, the number of its token in `source`.
    """

    def __init__(
        self,
        sentences: Sequence[Sentence],
        *,
        threshold: float = 0.5,
        source: Source | None = None,
        tokens: Sequence[int] = (),
    ) -> None:
        self.sentences = sentences
        self.threshold = threshold
        self.source = source
        self.tokens: Ints = np.array(tokens, dtype=np.int64)
        #: (spans, 2) the only nodes whose labels will be read, or None for all.
        self.labelled: Ints | None = None
        self.words = [word for sentence in sentences for word in sentence.words]
        self.lengths: Ints = np.array([len(sentence.words) for sentence in sentences])
        self.offsets: Ints = self.lengths.cumsum() - self.lengths
        placed = list(zip(sentences, self.offsets.tolist(), strict=True))
        self.roots = as_rows([(at + a, at + b) for s, at in placed for a, b in s.roots])
        self.keep = as_rows([keep for sentence in sentences for keep in sentence.keep], 3)
        self.keep[:, :2] += np.repeat(self.offsets, [len(s.keep) for s in sentences])[:, None]
        self.candidates = [
            Candidate(at + c.start, at + c.end, *c[2:]) for s, at in placed for c in s.candidates
        ]
        self.candidate_spans = as_rows([c[:2] for c in self.candidates])

    @cached_property
    def word_types(self) -> tuple[list[str], Ints]:
        """The distinct words, and (words,) which of them each word is."""
        numbers: dict[str, int] = {}
        types = np.array([numbers.setdefault(word, len(numbers)) for word in self.words])
        return list(numbers), types

    @cached_property
    def sentence_of(self) -> Ints:
        """(words,) the sentence that each word is in."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def grid(self) -> Ints:
        """(sentences, longest) word numbers. A short sentence repeats its last word."""
        steps = np.minimum(np.arange(self.lengths.max()), self.lengths[:, None] - 1)
        return self.offsets[:, None] + steps

    @cached_property
    def position(self) -> Ints:
        """(words,) each word's place in its sentence."""
        return np.arange(len(self.words)) - self.offsets[self.sentence_of]


def batches_by_length(lengths: Sequence[int], most: float) -> Iterator[list[int]]:
    """Indices from the shortest to the longest, in batches of at most `most` with padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > most:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
