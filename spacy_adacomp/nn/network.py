"""The whole model: encode, judge the candidates, decode the trees, sweep, classify."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..trees.chart import Chart
from ..trees.forest import Forest, Ints, as_rows, find_spans
from ..trees.given import given_forest
from .batch import Batch, Candidate, Role, Source
from .cells import Cell
from .encoders import Encoder
from .memory import Recall
from .overlaps import resolve, without_overlaps
from .scorers import Classifier, SpanScorer
from .sized import Projection
from .sweep import sweep
from .switch import Switch, Switched
from .tensors import send, take

Floats = NDArray[np.float64]


@dataclass
class Output:
    """The network's answer to a batch. Its forest has a tree under each of `batch.roots`,
    and outside training under each expression too.
    """

    forest: Forest
    words: Tensor  # (words, input_width) from the encoder
    logits: Tensor  # (nodes, labels)
    hidden: Tensor  # (nodes, hidden_width)
    bracket_logits: Tensor | None  # (sentences, longest, longest)
    switch_logits: Tensor | None  # (nodes,)
    alpha: Tensor | None  # (nodes,)
    mixture: Tensor | None  # (phrases, functions), outside training
    verdicts: NDArray[np.float32]  # (candidates,) alpha
    accepted: list[int]  # the candidates that are meant as a whole; no two share a word
    evidence_logits: Tensor | None = None  # (candidates,) for those that are judged with no tree
    suggested: list[Candidate] = field(default_factory=list)  # by heads, outside training
    heads: dict[str, Tensor] = field(default_factory=dict)  # from each added head

    def find_nodes(self, spans: Ints) -> Ints:
        """The node with the extent of each of (spans, 2), or -1."""
        return find_spans(spans, self.forest.spans)


class TreeNetwork(nn.Module):
    """A tree network put together from parts.

    Without a `bracketer`, whatever the constraints leave open branches to the right.
    An encoder whose width is not the cell's `input_width` is followed by a projection.

    Args:
        init_range: Draw the weights uniformly within this distance of 0, not as each layer
            would. Tables, an idiom memory and a pretrained encoder keep their own start.
        heads: Further layers by name. Each is called with the batch and the output.
            One is no part of the network until it has weights, from loading or `start_head`.
    """

    def __init__(
        self,
        *,
        encoder: Encoder,
        cell: Cell[Any],
        switch: Switch | None,
        bracketer: SpanScorer | None,
        init_range: float | None = None,
        heads: Mapping[str, nn.Module] | None = None,
    ) -> None:
        super().__init__()
        if switch is not None and not cell.composes:
            name = type(cell).__name__
            raise ValueError(f"A {name} composes no children, so `switch` must be null.")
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
        self.configured_heads = dict(heads or {})
        self.heads = nn.ModuleDict()
        self._check_widths()

    def use_heads(self, names: Collection[str]) -> None:
        """Of the configured heads, run, train and save only these."""
        device = self.classifier.weight.device
        self.heads.clear()
        for name, head in self.configured_heads.items():
            if name in names:
                self.heads[name] = head.to(device).train(self.training)

    def start_head(self, name: str) -> None:
        """Take in a configured head, with random weights."""
        self.use_heads([*self.heads, name])
        draw_weights(self.heads[name].modules())

    def load_weights(self, state: Mapping[str, Tensor]) -> None:
        """Like `load_state_dict`, but the weights decide which of the heads are used."""
        self.use_heads({head_of(key) for key in state} - {""})
        self.load_state_dict(state)

    def _check_widths(self) -> None:
        cell, switch = self.cell, self.switch
        readers = {"bracketer": self.bracketer, "memory": switch and switch.memory}
        for name, part in readers.items():
            if part is not None and part.input_width not in (None, cell.input_width):
                raise ValueError(
                    f"The cell has input_width={cell.input_width}, "
                    f"but the {name} has input_width={part.input_width}."
                )
        if switch is not None and switch.hidden_width != cell.hidden_width:
            raise ValueError(
                f"The cell has hidden_width={cell.hidden_width}, "
                f"but the switch has hidden_width={switch.hidden_width}."
            )

    def start_encoder(self, source: Source) -> None:
        self.encoder.start(source)
        if self.projection is not None:
            self.projection.start(self.encoder.width)

    def fresh_modules(self) -> list[nn.Module]:
        """The modules outside a pretrained encoder."""
        pretrained = self.encoder.pretrained
        others = set() if pretrained is None else set(pretrained.modules())
        return [module for module in self.modules() if module not in others]

    def finish_start(self, source: Source) -> None:
        """The last step of starting afresh, once each layer has drawn its first weights."""
        if self.init_range is not None:
            for parameter in self._redrawn_parameters(self):
                nn.init.uniform_(parameter, -self.init_range, self.init_range)
        self.cell.finish_start()
        if self.switch is not None:
            self.switch.memory.finish_start(source, self.encoder, self.switch.max_length)

    def _redrawn_parameters(self, module: nn.Module) -> Iterator[nn.Parameter]:
        if module is not self.encoder.pretrained and not getattr(module, "keeps_start", False):
            yield from module.parameters(recurse=False)
            for child in module.children():
                yield from self._redrawn_parameters(child)

    def forward(self, batch: Batch) -> Output:
        # Encode.
        words = self.encoder(batch)
        if self.projection is not None:
            words = self.projection(words)
        bracket_logits, bracket_probs = self._score_brackets(batch, words)

        # Judge the candidates.
        recall = None if self.switch is None else self.switch.memory.recall(batch, words)
        evidence_logits = None if recall is None or not self.switch else self.switch.judge(recall)
        verdicts = self._judge(batch, words, bracket_probs, recall, evidence_logits)
        accepted = resolve(batch, verdicts)
        suggested = []
        if not self.training:
            expressions = [batch.candidates[index] for index in accepted]
            suggested = without_overlaps(self._suggest(batch, words), expressions)
            if spans := [each.extent for each in expressions + suggested if not each.is_node]:
                batch = batch.with_roots(as_rows(dict.fromkeys(spans)))

        # Decode the trees.
        forest = self._decode(batch, bracket_probs, accepted)

        # Sweep.
        swept = self._sweep(batch, forest, words, recall, verdicts, accepted)

        # Classify.
        output = Output(
            forest=forest,
            words=words,
            logits=self.classifier(swept.state.h).float(),
            hidden=swept.state.h,
            bracket_logits=bracket_logits,
            switch_logits=swept.logits,
            alpha=swept.alpha,
            mixture=None if self.training else self._mixture(forest, swept),
            verdicts=verdicts,
            accepted=accepted,
            evidence_logits=evidence_logits,
            suggested=suggested,
        )
        for name, head in self.heads.items():
            output.heads[name] = head(batch, output).float()
        return output

    def _suggest(self, batch: Batch, words: Tensor) -> list[Candidate]:
        suggesters = [getattr(head, "suggest", None) for head in self.heads.values()]
        return [found for suggest in suggesters if suggest for found in suggest(batch, words)]

    def _score_brackets(self, batch: Batch, words: Tensor) -> tuple[Tensor | None, Floats]:
        """(sentences, longest, longest) as logits, and as probabilities for the decoder."""
        if self.bracketer is None:
            return None, np.zeros((len(batch.lengths), batch.longest, batch.longest))
        logits = self.bracketer(batch, words).float()
        return logits, logits.detach().cpu().double().sigmoid().numpy()

    def _judge(
        self,
        batch: Batch,
        words: Tensor,
        bracket_probs: Floats,
        recall: Recall | None,
        evidence_logits: Tensor | None,
    ) -> NDArray[np.float32]:
        """Each candidate's alpha. An idiom gets a tree of its own: the sentence's may cut it."""
        verdicts = np.array([candidate.alpha for candidate in batch.candidates], dtype=np.float32)
        if not len(verdicts):
            return verdicts
        by_evidence = np.isnan(verdicts) & (batch.roles != Role.IDIOM)
        if evidence_logits is not None and by_evidence.any():
            verdicts[by_evidence] = evidence_logits.detach().sigmoid().cpu().numpy()[by_evidence]
        undecided = np.isnan(verdicts) & (batch.roles == Role.IDIOM)
        if self.switch is not None and undecided.any():
            forest = self.grow(
                batch, bracket_probs, batch.candidate_spans[undecided], batch.keep[:0]
            )
            with torch.no_grad():
                alpha = self._sweep(batch, forest, words, recall, verdicts).alpha
            assert alpha is not None
            verdicts[undecided] = take(alpha, forest.roots).cpu().numpy()
            # Older PyTorch would reuse the weights that it cast here, which take no gradient.
            torch.clear_autocast_cache()
        return verdicts

    def _decode(self, batch: Batch, scores: Floats, accepted: list[int]) -> Forest:
        """The best tree under each root that has the accepted candidates and the spans to keep."""
        keep = batch.keep
        if nodes := [index for index in accepted if batch.candidates[index].is_node]:
            idioms = batch.candidate_spans[nodes]
            ranks = batch.idiom_ranks[batch.sentence_of[idioms[:, :1]]]
            keep = np.concatenate([keep, np.hstack([idioms, ranks])])
        if (forest := given_forest(batch.roots, batch.lengths, keep[:, :2])) is not None:
            return forest
        return self.grow(batch, scores, batch.roots, keep)

    def grow(self, batch: Batch, scores: Floats, spans: Ints, keep: Ints) -> Forest:
        """The best tree under each span. `Chart` describes `scores` and `keep`."""
        widest = np.diff(spans).max(initial=1)
        return Forest.grow(spans, Chart(scores, batch.lengths, keep, widest).split)

    def leaf(self, inputs: Tensor) -> Any:
        return self.cell.leaf(inputs)

    def compose(self, forest: Forest, leaves: Any, **for_switch: Any) -> Switched:
        """The state of every node. `Switch.sweep` describes the other arguments."""
        if self.switch is None:
            return Switched(sweep(forest, leaves, self.cell))
        return self.switch.sweep(self.cell, forest, leaves, **for_switch)

    def _sweep(
        self,
        batch: Batch,
        forest: Forest,
        words: Tensor,
        recall: Recall | None,
        verdicts: NDArray[np.float32],
        accepted: Sequence[int] = (),
    ) -> Switched:
        if not self.cell.composes:
            return Switched(self._read_nodes(batch, forest, words))
        leaves = self._leaves(batch, forest, words)
        if self.switch is None:
            return self.compose(forest, leaves)
        at_leaves = [index for index in accepted if batch.roles[index] == Role.LEAF]
        if at_leaves and recall is not None:
            by_word = np.full(len(batch.words), -1)
            by_word[batch.candidate_spans[at_leaves, 0]] = at_leaves
            leaves = self.switch.replace_leaves(
                leaves, recall, by_word[forest.starts[: forest.n_leaves]]
            )
        at_nodes = np.where(batch.roles[:, None] <= Role.NODE, batch.candidate_spans, 0)
        return self.compose(
            forest,
            leaves,
            words=batch.words,
            candidates=forest.find(at_nodes),
            recall=recall,
            verdicts=verdicts,
        )

    def _leaves(self, batch: Batch, forest: Forest, words: Tensor) -> Any:
        leaves = forest.starts[: forest.n_leaves]
        if not (self.encoder.is_context_free and self.cell.shares_leaves):
            return self.leaf(take(words, leaves))
        types = batch.word_types[1][leaves]
        _, firsts, copies = np.unique(types, return_index=True, return_inverse=True)
        return _rows(self.leaf(take(words, leaves[firsts])), copies)

    def _read_nodes(self, batch: Batch, forest: Forest, words: Tensor) -> Any:
        """A node that will not be read, and would cost a run over its words, gets zeros."""
        wanted = forest.spans if batch.labelled is None else batch.labelled
        nodes = np.flatnonzero(forest.find(wanted) >= 0)
        state = self.cell.read_spans(words, forest.spans[nodes])
        blank = state.h.new_zeros(len(forest), self.cell.hidden_width)
        return state._replace(h=blank.index_copy(0, send(nodes, blank.device), state.h))

    def _mixture(self, forest: Forest, swept: Switched) -> Tensor | None:
        if swept.mixture is not None:
            return swept.mixture
        left, right = (_rows(swept.state, rows) for rows in forest.children.T)
        return self.cell.mixture(left, right)


def head_of(key: str) -> str:
    """The name of the head that an entry of `state_dict` belongs to, or ""."""
    return key.split(".")[1] if key.startswith("heads.") else ""


def draw_weights(modules: Iterable[nn.Module]) -> None:
    for module in modules:
        if callable(reset_parameters := getattr(module, "reset_parameters", None)):
            reset_parameters()


def _rows(state: Any, rows: Ints) -> Any:
    return type(state)(*(take(field, rows) for field in state))
