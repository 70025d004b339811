"""The whole model: encode, judge the candidates, decode the trees, sweep, classify."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..trees.chart import Chart
from ..trees.forest import Forest, Ints, as_rows, find_spans
from ..trees.given import given_forest
from . import fused
from .batch import Batch, Source
from .cells import Cell, TreeLSTM
from .encoders import Encoder
from .heads import Classifier, SpanScorer
from .memory import IdiomMemory, Recall
from .papers.sequences import SequenceLSTM
from .papers.tables import PhraseMemory, Table
from .papers.vector_cells import RNN, MatrixVectorRNN, Vector
from .sized import Projection
from .sweep import sweep
from .switch import Switch, Switched
from .tensors import send, take


@dataclass
class Output:
    """The network's answer to a batch. Tree `i` of the forest is under `batch.roots[i]`."""

    forest: Forest
    logits: Tensor  # (nodes, labels)
    hidden: Tensor  # (nodes, hidden_width)
    bracket_logits: Tensor | None  # (sentences, longest, longest)
    switch_logits: Tensor | None  # (nodes,)
    alpha: Tensor | None  # (nodes,)
    mixture: Tensor | None  # (phrases, functions), outside training
    verdicts: NDArray[np.float32]  # (candidates,) alpha
    accepted: list[int]  # the candidates that are idioms, none overlapping


class TreeNetwork(nn.Module):
    """A tree network put together from parts.

    Without a `bracketer`, whatever the constraints leave open branches to the right.
    An encoder whose width is not the cell's `input_width` is followed by a projection.

    Args:
        init_range: Draw the weights uniformly within this distance of 0, not as each layer
            would. Tables, an idiom memory and a pretrained encoder keep their own start.
    """

    def __init__(
        self,
        *,
        encoder: Encoder,
        cell: Cell[Any] | SequenceLSTM,
        switch: Switch | None,
        bracketer: SpanScorer | None,
        init_range: float | None = None,
    ) -> None:
        super().__init__()
        if switch is not None and isinstance(cell, SequenceLSTM):
            raise ValueError("A SequenceLSTM composes no children, so `switch` must be null.")
        if init_range is not None and not init_range > 0:
            raise ValueError(f"`init_range` must be null or over 0, but got {init_range}.")
        self.init_range = init_range
        self.encoder = encoder
        fits = encoder.width == cell.input_width
        self.projection = None if fits else Projection(width=cell.input_width)
        self.cell = cell
        self.switch = switch
        self.bracketer = bracketer
        self.classifier = Classifier(width=cell.hidden_width)
        for name, part in {"bracketer": bracketer, "memory": self.memory}.items():
            if part is not None and part.input_width != cell.input_width:
                raise ValueError(
                    f"The cell has input_width={cell.input_width}, "
                    f"but the {name} has input_width={part.input_width}."
                )
        if switch is not None and switch.hidden_width != cell.hidden_width:
            raise ValueError(
                f"The cell has hidden_width={cell.hidden_width}, "
                f"but the switch has hidden_width={switch.hidden_width}."
            )

    @property
    def memory(self) -> IdiomMemory | None:
        memory = self.switch.memory if self.switch is not None else None
        return memory if isinstance(memory, IdiomMemory) else None

    def start_encoder(self, source: Source) -> None:
        self.encoder.start(source)
        if self.projection is not None:
            self.projection.start(self.encoder.width)

    def own_modules(self, *, but: nn.Module | None = None) -> list[nn.Module]:
        """The modules outside a pretrained encoder."""
        parts = [part for part in (self.encoder.pretrained, but) if part is not None]
        others = {module for part in parts for module in part.modules()}
        return [module for module in self.modules() if module not in others]

    def finish_start(self, source: Source) -> None:
        """The last step of starting afresh, once each layer has drawn its own weights."""
        if self.init_range is not None:
            for module in self.own_modules(but=self.memory):
                for parameter in () if isinstance(module, Table) else module.parameters(False):
                    nn.init.uniform_(parameter, -self.init_range, self.init_range)
        if isinstance(self.cell, RNN | MatrixVectorRNN):
            self.cell.lean_to_mean()
        if self.switch is not None and isinstance(memory := self.switch.memory, PhraseMemory):
            table = next((m for m in self.encoder.modules() if isinstance(m, Table)), None)

            def embed(words: list[str]) -> Tensor:
                if table is None:
                    return torch.zeros(len(words), memory.width)
                return table(table.find(words))

            memory.start(source.texts, self.switch.max_length, embed)

    def forward(self, batch: Batch) -> Output:
        words = self.encoder(batch)
        if self.projection is not None:
            words = self.projection(words)
        bracket_logits = None
        scores = np.zeros((*batch.grid.shape, batch.grid.shape[1]))
        if self.bracketer is not None:
            bracket_logits = self.bracketer(batch, words).float()
            scores = bracket_logits.detach().cpu().double().sigmoid().numpy()
        recall = self.memory(batch, words) if self.memory and batch.candidates else None

        verdicts = self._judge(batch, words, scores, recall)
        accepted = resolve(batch, verdicts)
        idioms = [
            (start, end, batch.sentences[batch.sentence_of[start]].idiom_rank)
            for start, end in batch.candidate_spans[accepted].tolist()
        ]
        forest = decode(batch, scores, np.concatenate([batch.keep, as_rows(idioms, 3)]))

        switch_logits = alpha = None
        if isinstance(self.cell, SequenceLSTM):
            state = _read_nodes(self.cell, forest, words, batch.labelled)
        elif self.switch is None:
            state = sweep(forest, self._leaves(batch, forest, words), self.cell)
        else:
            state, switch_logits, alpha = self._sweep(batch, forest, words, recall, verdicts)
        return Output(
            forest=forest,
            logits=self.classifier(state.h).float(),
            hidden=state.h,
            bracket_logits=bracket_logits,
            switch_logits=switch_logits,
            alpha=alpha,
            mixture=None if self.training else self._mixture(forest, state),
            verdicts=verdicts,
            accepted=accepted,
        )

    def _leaves(self, batch: Batch, forest: Forest, words: Tensor) -> Any:
        assert isinstance(self.cell, Cell)
        leaves = forest.starts[: forest.n_leaves]
        if not (self.encoder.is_context_free and type(self.cell) is TreeLSTM):
            return fused.leaf(self.cell, take(words, leaves))
        types = batch.word_types[1][leaves]
        _, firsts, copies = np.unique(types, return_index=True, return_inverse=True)
        return _rows(fused.leaf(self.cell, take(words, leaves[firsts])), copies)

    def _sweep(
        self,
        batch: Batch,
        forest: Forest,
        words: Tensor,
        recall: Recall | None,
        verdicts: NDArray[np.float32],
    ) -> Switched:
        assert self.switch is not None and isinstance(self.cell, Cell)
        return self.switch.sweep(
            self.cell,
            forest,
            self._leaves(batch, forest, words),
            words=batch.words,
            candidates=forest.find(batch.candidate_spans),
            recall=recall,
            verdicts=verdicts,
        )

    @torch.no_grad()
    def _judge(
        self, batch: Batch, words: Tensor, scores: NDArray[np.float64], recall: Recall | None
    ) -> NDArray[np.float32]:
        """Each candidate's alpha, on a tree of its own: the sentence's may cut across it."""
        verdicts = np.array([candidate.alpha for candidate in batch.candidates], dtype=np.float32)
        undecided = np.isnan(verdicts)
        if self.switch is not None and undecided.any():
            spans = batch.candidate_spans[undecided]
            chart = Chart(scores, batch.lengths, batch.keep[:0], np.diff(spans).max())
            forest = Forest.grow(spans, chart.split)
            alpha = self._sweep(batch, forest, words, recall, verdicts).alpha
            verdicts[undecided] = take(alpha, forest.roots).cpu().numpy()
            # Older PyTorch would reuse the weights that it cast here, which take no gradient.
            torch.clear_autocast_cache()
        return verdicts

    def _mixture(self, forest: Forest, state: Any) -> Tensor | None:
        if not isinstance(self.cell, Cell):
            return None
        if fused.can_fuse(self.cell):
            return self.cell.update.mixture(take(state.h, forest.children).flatten(1))
        left, right = (_rows(state, rows) for rows in forest.children.T)
        return self.cell.mixture(left, right)


def decode(batch: Batch, scores: NDArray[np.float64], keep: Ints) -> Forest:
    """The best tree under each root that has the spans of `keep`."""
    if (forest := given_forest(batch.roots, batch.lengths, keep[:, :2])) is not None:
        return forest
    widest = np.diff(batch.roots).max(initial=1)
    return Forest.grow(batch.roots, Chart(scores, batch.lengths, keep, widest).split)


def _rows(state: Any, rows: Ints) -> Any:
    return type(state)(*(take(field, rows) for field in state))


def _read_nodes(lstm: SequenceLSTM, forest: Forest, words: Tensor, wanted: Ints | None) -> Any:
    """The states of the nodes among `wanted`. The others, which would cost a run each, are 0."""
    spans = np.stack([forest.starts, forest.ends], axis=1)
    nodes = np.flatnonzero(find_spans(spans, spans if wanted is None else wanted) >= 0)
    if not len(nodes):
        return Vector(words.new_zeros(len(forest), lstm.hidden_width))
    read = lstm(words, *spans[nodes].T)
    hidden = read.new_zeros(len(forest), lstm.hidden_width)
    return Vector(hidden.index_copy(0, send(nodes, read.device), read))


def resolve(batch: Batch, verdicts: NDArray[np.float32]) -> list[int]:
    """The candidates at or over the threshold, less those that overlap a better one.

    Better means a higher priority, then more words (less two for each edit), then a
    higher alpha.
    """

    def merit(index: int) -> tuple[float, ...]:
        candidate = batch.candidates[index]
        length = candidate.end - candidate.start
        return candidate.priority, length - 2 * candidate.edits, verdicts[index]

    taken: set[int] = set()
    accepted = []
    for index in sorted(np.flatnonzero(verdicts >= batch.threshold).tolist(), key=merit)[::-1]:
        words = range(*batch.candidates[index][:2])
        if taken.isdisjoint(words):
            taken.update(words)
            accepted.append(index)
    return sorted(accepted)
