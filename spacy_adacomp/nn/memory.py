"""What the switch knows about possible idioms: a retrieval memory, and their context."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.forest import Forest, Ints
from .batch import UNKNOWN_ROW, Batch, Source
from .sized import DataSized, resize
from .tensors import take

_KNOTS = 5  # a valence is spread over this many points from -1 to 1
_MAX_EDITS = 3
_CODE_SIZE = 0.2  # of the vector that a group of new rows starts from


class Recall(NamedTuple):
    """One row for each candidate in a batch."""

    meaning: Tensor  # (candidates, hidden_width), added to the whole-phrase state
    rated: Tensor  # (candidates, 1): 1 where `meaning` needs no help from the words
    evidence: Tensor  # (candidates, switch_width), added to the switch's hidden layer


class Memory(DataSized):
    """The base class of what a switch remembers. As it stands, it knows nothing."""

    keeps_start = True
    #: Whether h_n is the memory's vector alone, with nothing from the children.
    retrieves = False
    #: Whether a candidate's valence reaches its meaning.
    has_valences = False
    #: Of the encoder's vectors, if it reads them.
    input_width: int | None = None

    def check_widths(self, *, hidden_width: int, switch_width: int) -> None:
        """Raise unless it fits a switch of these widths."""

    def rearrange(
        self, old_rows: Sequence[int], valences: Sequence[float | None], groups: Sequence[int]
    ) -> None:
        """Get ready to train on an inventory, given each of its expressions.

        Args:
            old_rows: The row that each had, or `UNKNOWN_ROW`.
            groups: The new rows of a group start alike, so what some learn holds for the rest.
        """

    def finish_start(self, source: Source, encoder: nn.Module, max_length: int) -> None:
        """Start afresh, given the training texts and an encoder that has its first weights."""

    def recall(self, batch: Batch, words: Tensor) -> Recall | None:
        """What it knows of the batch's candidates."""
        return None

    def look_up(
        self, words: Sequence[str], forest: Forest, nodes: Ints
    ) -> tuple[Ints, Tensor | None]:
        """Those of the nodes where the switch may fire, and any meanings that it has for them."""
        return nodes, None


class IdiomMemory(Memory):
    """Liu et al. (2017), equation 5: h_n = M[k], with k the idiom that was matched.

    Beside its vector, an idiom may have a valence from -1 to 1. Its meaning is a learned
    function of that number, so a user's idiom needs a valence and no training.

    The memory also gathers evidence for the switch. The idiom attends to the words
    around it, since a literal use tends to stand near words from the same field.

    Args:
        forgetting: The share of training candidates that are treated as unknown idioms.
            A third of those lose their valence too.
    """

    rated: Tensor
    has_valences = True

    def __init__(
        self,
        *,
        input_width: int,
        hidden_width: int,
        switch_width: int,
        vector_width: int,
        forgetting: float,
    ) -> None:
        super().__init__()
        if not 0 <= forgetting <= 1:
            raise ValueError(f"`forgetting` must be from 0 to 1, but got {forgetting}.")
        self.input_width, self.hidden_width = input_width, hidden_width
        self.switch_width = switch_width
        self.forgetting = forgetting
        self.width = vector_width
        self.vectors = nn.Parameter(torch.zeros(1, vector_width))
        self.valences = nn.Parameter(torch.zeros(1))
        self.register_buffer("rated", torch.zeros(1))
        self.meaning = nn.Linear(vector_width + _KNOTS, hidden_width)

        width = 2 * switch_width
        self.words = nn.Linear(input_width, width)
        self.query = nn.Linear(width + vector_width, width)
        self.evidence = nn.Sequential(
            nn.Dropout(0.0),
            nn.Linear(7 * width + vector_width + _MAX_EDITS + 1, width),
            nn.GELU(),
            nn.Linear(width, switch_width),
        )
        self.prior = nn.Linear(vector_width, switch_width, bias=False)

    def check_widths(self, *, hidden_width: int, switch_width: int) -> None:
        if (self.hidden_width, self.switch_width) != (hidden_width, switch_width):
            raise ValueError(
                f"The switch has hidden_width={hidden_width} and switch_width={switch_width}, "
                f"but its memory has {self.hidden_width} and {self.switch_width}."
            )

    def reset_parameters(self) -> None:
        for tensor in self.vectors, self.valences, self.rated:
            resize(tensor, 1)

    @torch.no_grad()
    def rearrange(
        self, old_rows: Sequence[int], valences: Sequence[float | None], groups: Sequence[int]
    ) -> None:
        rows = np.array([UNKNOWN_ROW, *old_rows])
        for tensor in self.vectors, self.valences, self.rated:
            kept = take(tensor, rows)
            resize(tensor, len(rows))
            tensor.copy_(kept)
        new = np.flatnonzero(rows[1:] == UNKNOWN_ROW)
        given = self.valences.new_tensor([math.nan if v is None else v for v in valences])[new]
        self.valences[new + 1], self.rated[new + 1] = given.nan_to_num(), 1 - given.isnan().float()
        codes = np.random.default_rng(0).normal(size=(max(groups, default=0) + 1, self.width))
        codes[0] = 0
        self.vectors[new + 1] += (
            _CODE_SIZE * self.vectors.new_tensor(codes[np.array(groups, int)])[new]
        )

    def recall(self, batch: Batch, words: Tensor) -> Recall | None:
        return self(batch, words) if batch.candidates else None

    def forward(self, batch: Batch, words: Tensor) -> Recall:
        rows = valence_rows = np.array([candidate.row for candidate in batch.candidates])
        if self.training:
            draws = torch.rand(len(rows)).numpy()
            valence_rows = np.where(draws < self.forgetting / 3, UNKNOWN_ROW, rows)
            rows = np.where(draws < self.forgetting, UNKNOWN_ROW, rows)
        given = self.valences.new_tensor([candidate.valence for candidate in batch.candidates])
        valence = take(self.valences, valence_rows).where(given.isnan(), given).unsqueeze(1)
        rated = take(self.rated, valence_rows).where(given.isnan(), 1.0).unsqueeze(1)
        knots = torch.linspace(-1, 1, _KNOTS, device=valence.device)
        spread = (1 - (valence.clamp(-1, 1) - knots).abs() * (_KNOTS - 1) / 2).relu() * rated
        vectors = take(self.vectors, rows)
        meaning = self.meaning(torch.cat([vectors, 4 * spread], dim=1))

        edits = np.array([min(candidate.edits, _MAX_EDITS) for candidate in batch.candidates])
        by_edits = take(torch.eye(_MAX_EDITS + 1, device=words.device), edits)
        features = torch.cat([self.read_context(batch, words, vectors), vectors, by_edits], dim=1)
        return Recall(meaning, rated, self.evidence(features) + self.prior(vectors))

    def read_context(self, batch: Batch, words: Tensor, vectors: Tensor) -> Tensor:
        """(candidates, 14 * switch_width): each one's own words, and those around it."""
        starts, ends = batch.candidate_spans.T
        sentences = batch.sentence_of[starts]
        grid = batch.grid[sentences]  # (candidates, longest)
        real = np.arange(grid.shape[1]) < batch.lengths[sentences, None]
        within = (starts[:, None] <= grid) & (grid < ends[:, None])
        within &= batch.gaps[:, None] >> (grid - starts[:, None]).clip(0, 62) & 1 == 0
        inside, outside = torch.from_numpy(np.stack([real & within, real & ~within])).to(
            words.device
        )

        wanted, places = np.unique(grid, return_inverse=True)  # most sentences have no candidate
        words = self.words(take(words, wanted)).tanh()
        context = take(words, places.reshape(grid.shape))  # (candidates, longest, width)
        first, last = (take(words, np.searchsorted(wanted, edge)) for edge in (starts, ends - 1))
        phrase = _average(context, inside)
        query = self.query(torch.cat([phrase, vectors], dim=1))
        match = (context @ query.unsqueeze(2)).squeeze(2) / math.sqrt(query.shape[1] / 4)
        attention = match.float().masked_fill(~outside, -1e4).softmax(dim=1) * outside
        attended = (context * attention.unsqueeze(2)).sum(dim=1)
        around = _average(context, outside)
        features = phrase, first, last, attended, attended * query, around, around * query
        return torch.cat(features, dim=1)


def _average(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask.unsqueeze(2)).sum(dim=1) / mask.sum(dim=1, keepdim=True).clamp(min=1)
