"""What the network is asked: sentences, and the same gathered into one batch."""

import copy
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ..trees.chart import Rank
from ..trees.forest import Ints, as_rows, find_spans
from ..trees.span_table import spread

#: The memory row of a possible idiom that the model was not trained on.
UNKNOWN_ROW = 0


class Role(IntEnum):
    """How a candidate is judged, and how its meaning enters the tree if it is accepted."""

    IDIOM = 0  # judged on a tree of its own; it becomes a node
    NODE = 1  # the others are judged by the memory's evidence alone; this one becomes a node
    LEAF = 2  # it forces no bracket, and its meaning takes the place of its first word's
    WORDS = 3  # its words are composed as any others are


class Candidate(NamedTuple):
    """Some words that could be meant as a whole. Training reads the fields up to `gaps`."""

    start: int
    end: int
    row: int = UNKNOWN_ROW  # in the switch's memory
    edits: int = 0  # how far the words are from the dictionary form
    valence: float = math.nan  # a sentiment to use in place of the memory's
    alpha: float = math.nan  # a verdict to use in place of the switch's
    priority: int = 0  # the higher wins where two overlap
    role: Role = Role.IDIOM
    gaps: int = 0  # a bit for each word from `start` on, set if the word is not its own
    id: str = ""  # of its expression; empty for one that is in no inventory
    kind: str = ""
    meaning: str | None = None

    @property
    def extent(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def words(self) -> list[int]:
        """Its own, without those in a slot or a gap."""
        return [at for at in range(*self.extent) if not self.gaps >> at - self.start & 1]

    @property
    def is_node(self) -> bool:
        return self.role <= Role.NODE


def gap_bits(start: int, end: int, words: Iterable[int]) -> int:
    """`Candidate.gaps`, from its own words."""
    return (1 << end - start) - 1 - sum({1 << at - start for at in words})


@dataclass
class SentenceInput:
    """One sentence's words, and spans of them as `(start, end)`."""

    words: list[str]
    roots: list[tuple[int, int]] = field(default_factory=list)  # a tree is built under each
    keep: list[tuple[int, int, Rank]] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)  # no two with one extent
    idiom_rank: Rank = Rank.FORCED_IDIOM

    def add_candidate(self, candidate: Candidate) -> None:
        """Add a candidate, in place of any other with its extent."""
        for index, other in enumerate(self.candidates):
            if other.extent == candidate.extent:
                self.candidates[index] = candidate
                return
        self.candidates.append(candidate)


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


@dataclass(eq=False)
class Batch:
    """Sentences with their words numbered in one sequence. See `SentenceInput`."""

    words: list[str]
    lengths: Ints  # (sentences,)
    idiom_ranks: Ints  # (sentences,)
    roots: Ints  # (trees, 2)
    keep: Ints  # (spans, 3) of start, end and `Rank`
    candidates: list[Candidate]
    threshold: float = 0.5  # a candidate is an idiom from this alpha up
    finds_unlisted_idioms: bool = False  # beside the other kinds that a head suggests
    source: Source | None = None
    tokens: Ints | None = None  # (words,) the number of each one's token in `source`
    labelled: Ints | None = None  # (spans, 2) the only nodes that will be read, if not all

    @classmethod
    def of(cls, sentences: Sequence[SentenceInput], **options: Any) -> "Batch":
        words: list[str] = []
        roots, keep, candidates = [], [], []
        for sentence in sentences:
            at = len(words)
            words += sentence.words
            roots += [(at + start, at + end) for start, end in sentence.roots]
            keep += [(at + start, at + end, rank) for start, end, rank in sentence.keep]
            for candidate in sentence.candidates:
                start, end = candidate.extent
                candidates.append(candidate._replace(start=at + start, end=at + end))
        lengths = np.array([len(sentence.words) for sentence in sentences])
        ranks = np.array([sentence.idiom_rank for sentence in sentences])
        return cls(words, lengths, ranks, as_rows(roots), as_rows(keep, 3), candidates, **options)

    @cached_property
    def offsets(self) -> Ints:
        """(sentences,) each one's first word."""
        return self.lengths.cumsum() - self.lengths

    @cached_property
    def candidate_spans(self) -> Ints:
        """(candidates, 2)"""
        return as_rows(candidate.extent for candidate in self.candidates)

    @cached_property
    def roles(self) -> Ints:
        """(candidates,)"""
        return np.array([candidate.role for candidate in self.candidates], dtype=np.int64)

    @property
    def gaps(self) -> Ints:
        """(candidates,) their `gaps`. A node has none."""
        return np.array([0 if each.is_node else each.gaps for each in self.candidates], np.int64)

    def with_roots(self, spans: Ints) -> "Batch":
        """A copy with trees under these spans too. Each sentence's roots stay together."""
        spans = spans[find_spans(spans, self.roots) < 0]
        roots = np.concatenate([self.roots, spans])
        batch = copy.copy(self)
        batch.roots = roots[np.argsort(self.sentence_of[roots[:, 0]], kind="stable")]
        return batch

    def cut(self, spans: Ints) -> tuple[Ints, Ints]:
        """(parts, 2) the spans cut at the sentences, and (parts,) the span that each came from."""
        firsts = self.sentence_of[spans[:, 0]]
        counts = self.sentence_of[spans[:, 1] - 1] - firsts + 1
        owners = np.repeat(np.arange(len(spans)), counts)
        sentences = spread(firsts, counts)
        starts = self.offsets[sentences, None]
        return spans[owners].clip(starts, starts + self.lengths[sentences, None]), owners

    @cached_property
    def word_types(self) -> tuple[list[str], Ints]:
        """The distinct words, and (words,) which of them each word is."""
        numbers: dict[str, int] = {}
        types = np.array([numbers.setdefault(word, len(numbers)) for word in self.words])
        return list(numbers), types

    @cached_property
    def sentence_of(self) -> Ints:
        """(words,) the sentence that each word is in."""
        return np.arange(len(self.lengths)).repeat(self.lengths)

    @cached_property
    def longest(self) -> int:
        return int(self.lengths.max())

    @cached_property
    def sentence_spans(self) -> Ints:
        """(sentences, 2)"""
        return as_rows(pairwise(accumulate(self.lengths.tolist(), initial=0)))

    @property
    def is_sentence(self) -> NDArray[np.bool_]:
        """(roots,) whether each is a whole sentence."""
        starts, ends = self.roots.T
        return ends - starts == self.lengths[self.sentence_of[starts]]

    @cached_property
    def grid(self) -> Ints:
        """(sentences, longest) word numbers. A short sentence repeats its last word."""
        steps = np.minimum(np.arange(self.longest), self.lengths[:, None] - 1)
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
