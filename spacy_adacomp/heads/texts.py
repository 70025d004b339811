"""Training texts with their gold: one as it is read, and any number as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..idioms.inventory import Inventory
from ..nn.batch import Batch, Candidate, Role, SentenceInput
from ..trees.forest import Ints, find_spans
from ..trees.span_table import SpanTable, spread

#: The tables that all texts have, beside each head's under its `gold_key`.
TEXTS, SENTENCES, KEEP, CANDIDATES = "texts", "sentences", "keep", "candidates"


@dataclass
class TrainingText:
    """One text's sentences, which a head may change as it reads its gold."""

    sentences: Sequence[SentenceInput]
    inventory: Inventory

    @property
    def n_words(self) -> int:
        return sum(len(sentence.words) for sentence in self.sentences)

    def sentence_around(self, start: int, end: int) -> tuple[SentenceInput, int] | None:
        """The sentence that holds all of these words, and the number of its first word."""
        offset = 0
        for sentence in self.sentences:
            if offset <= start and end <= offset + len(sentence.words):
                return sentence, offset
            offset += len(sentence.words)
        return None


def candidate_table(candidates: Sequence[Candidate]) -> SpanTable:
    """The fields that training reads."""
    return SpanTable.of((candidate[:9] for candidate in candidates), width=7)


def is_idiom(candidates: SpanTable) -> NDArray[np.bool_]:
    """(candidates,) from a table of them."""
    return candidates.values[:, Candidate._fields.index("role") - 2] == Role.IDIOM


@dataclass(eq=False)
class TextArrays:
    """Texts with their words numbered in one sequence: one, a batch, or a whole corpus.

    Everything but the words is a table of spans, and no span is in two texts. SENTENCES has
    each one's idiom rank, and KEEP each span's rank.
    """

    words: NDArray[np.object_]
    tokens: Ints  # (words,) each one's token in its Doc
    tables: dict[str, SpanTable]

    @classmethod
    def of(cls, text: TrainingText, tokens: list[int], gold: dict[str, SpanTable]) -> "TextArrays":
        batch = Batch.of(text.sentences)
        sentences = zip(batch.offsets, batch.lengths.cumsum(), batch.idiom_ranks, strict=True)
        tables = {
            TEXTS: SpanTable.of([(0, len(batch.words))], width=0),
            SENTENCES: SpanTable.of(sentences, width=1),
            KEEP: SpanTable(batch.keep[:, :2], batch.keep[:, 2:].astype(np.float32)),
            CANDIDATES: candidate_table(batch.candidates),
        }
        return cls(np.array(batch.words, dtype=object), np.array(tokens), tables | gold)

    @classmethod
    def join(cls, parts: Sequence["TextArrays"]) -> "TextArrays":
        """A copy of them all, in order."""
        lengths = np.array([len(part.words) for part in parts])
        offsets = lengths.cumsum() - lengths
        tables = {
            name: SpanTable.join([part.tables[name] for part in parts], offsets)
            for name in parts[0].tables
        }
        words = np.concatenate([part.words for part in parts])
        return cls(words, np.concatenate([part.tokens for part in parts]), tables)

    def __len__(self) -> int:
        return len(self.tables[TEXTS])

    def text_of(self, table: SpanTable) -> Ints:
        """(spans,) the text that each is in."""
        return np.searchsorted(self.tables[TEXTS].bounds[:, 1], table.bounds[:, 0], side="right")

    @cached_property
    def _first_rows(self) -> dict[str, Ints]:
        """For each table, where each text's rows begin; then where the last end."""
        texts = np.arange(len(self) + 1)
        return {
            name: np.searchsorted(self.text_of(table), texts) for name, table in self.tables.items()
        }

    def select(self, texts: Ints) -> "TextArrays":
        """A copy of some texts, from arrays that have not changed since they were joined."""
        chosen = self.tables[TEXTS][texts]
        starts, lengths = chosen.bounds[:, 0], chosen.lengths
        moves = lengths.cumsum() - lengths - starts
        tables = {}
        for name, firsts in self._first_rows.items():
            counts = firsts[texts + 1] - firsts[texts]
            rows = self.tables[name][spread(firsts[texts], counts)]
            tables[name] = SpanTable(rows.bounds + np.repeat(moves, counts)[:, None], rows.values)
        words = spread(starts, lengths)
        return TextArrays(self.words[words], self.tokens[words], tables)

    def candidates(self) -> list[Candidate]:
        table = self.tables[CANDIDATES]
        return [
            Candidate(
                start, end, int(row), int(edits), valence, alpha, int(rank), Role(role), int(gaps)
            )
            for (start, end), (row, edits, valence, alpha, rank, role, gaps) in zip(
                table.bounds.tolist(), table.values.tolist(), strict=True
            )
        ]

    def remove_candidates(self, spans: Ints) -> None:
        """Remove any that has the extent of one of (spans, 2)."""
        table = self.tables[CANDIDATES]
        self.tables[CANDIDATES] = table[find_spans(table.bounds, spans) < 0]
