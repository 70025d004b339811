"""The compositional switch of Liu et al. (2017)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..trees.forest import Forest, Ints
from .cells import Cell, State
from .memory import Memory, Recall
from .sweep import Revision, sweep
from .tensors import send, take


class SwitchInput(NamedTuple):
    """What is known about some phrases before the sweep, a row each."""

    meaning: Tensor  # these three as in `Recall`, and zero for an ordinary phrase
    rated: Tensor
    evidence: Tensor
    fixed: Tensor  # (phrases, 1) the alpha to use, or NaN where the switch decides


class Switched(NamedTuple):
    state: Any  # of every node
    logits: Tensor | None = None  # (nodes,) the switch's own verdict, where it was asked
    alpha: Tensor | None = None  # (nodes,) the share of the whole-phrase meaning that was used
    mixture: Tensor | None = None  # (phrases, functions), if the sweep has kept it


class Switch(nn.Module):
    """Chooses between a phrase's composed meaning h_c and its whole-phrase meaning h_n.

        Equations 5, 6:  h_n = tanh(M[k] + W [h_l; h_r] + b)
        Equation 7:      alpha = sigmoid(v . tanh(W_s [h_l; h_r; h_n] + evidence))
        Equation 8:      h = alpha h_n + (1 - alpha) h_c

    Alpha is 0 for an ordinary phrase of over `max_length` words.

    Args:
        supervised: Alpha learns from labelled uses alone, and not from sentiment.
        memory: With none, h_n is equation 6 alone (the paper's CM). With a `PhraseMemory`,
            h_n = M[k] (its RM), and alpha is 0 for a phrase that has no row. An
            `IdiomMemory` gives `M[k]` and `evidence` for a candidate, and an idiom with
            a valence leaves out the W term.
        mix_cell: A memory cell `c` is mixed like `h`, or it would carry the literal
            meaning upward. The paper leaves it.
        bias: Equation 7 gets bias terms. The paper has none.
    """

    def __init__(
        self,
        *,
        hidden_width: int,
        switch_width: int,
        max_length: int,
        supervised: bool,
        memory: Memory | None,
        mix_cell: bool = True,
        bias: bool = True,
    ) -> None:
        super().__init__()
        self.memory = Memory() if memory is None else memory
        self.memory.check_widths(hidden_width=hidden_width, switch_width=switch_width)
        self.hidden_width, self.switch_width = hidden_width, switch_width
        self.max_length = max_length
        self.supervised = supervised
        self.mix_cell = mix_cell
        self.whole = None if self.memory.retrieves else nn.Linear(2 * hidden_width, hidden_width)
        self.hidden = nn.Linear(3 * hidden_width, switch_width, bias=bias)
        self.output = nn.Linear(switch_width, 1, bias=bias)

    def forward(
        self, left: Any, right: Any, composed: Any, known: SwitchInput
    ) -> tuple[Any, Tensor, Tensor]:
        """The parents' states, the logits and the alphas, for some phrases of one level."""
        children = torch.cat([left.h, right.h], dim=1)
        whole = h_n = known.meaning
        if self.whole is not None:
            whole = whole + (1 - known.rated) * self.whole(children)
            h_n = whole.tanh()
        hidden = self.hidden(torch.cat([children, h_n], dim=1)) + known.evidence
        logit = self.output(hidden.tanh()).to(h_n.dtype)
        alpha = logit.detach().sigmoid() if self.supervised else logit.sigmoid()
        alpha = alpha.where(known.fixed.isnan(), known.fixed)
        mixed = {"h": alpha * h_n + (1 - alpha) * composed.h}
        if self.mix_cell and hasattr(composed, "c"):
            mixed["c"] = alpha * whole + (1 - alpha) * composed.c
        return composed._replace(**mixed), logit, alpha

    def judge(self, recall: Recall) -> Tensor:
        """(candidates,) logits from the evidence alone, for expressions that need no tree."""
        return self.output(recall.evidence.tanh()).squeeze(1).float()

    def replace_leaves(self, leaves: State, recall: Recall, candidates: Ints) -> State:
        """Give each leaf the meaning of its candidate, from (leaves,), if that has a valence."""
        rows = np.flatnonzero(candidates >= 0)
        if not len(rows):
            return leaves
        meaning, share = (take(column, candidates[rows]) for column in recall[:2])
        wholes = {"h": meaning.tanh(), "c": meaning}
        mixed = {}
        state: Any = leaves  # a named tuple
        for name in wholes.keys() & state._fields:
            column = getattr(leaves, name)
            mix = share * wholes[name] + (1 - share) * take(column, rows)
            mixed[name] = column.index_copy(0, send(rows, column.device), mix.to(column.dtype))
        return state._replace(**mixed)

    def sweep(
        self,
        cell: Cell[State],
        forest: Forest,
        leaves: State,
        *,
        words: Sequence[str],
        candidates: Ints,
        recall: Recall | None,
        verdicts: NDArray[np.float32],
    ) -> Switched:
        """Run the cell over a forest, with this switch at its phrases.

        Args:
            candidates: (nodes,) which candidate each node is, or -1.
            verdicts: (candidates,) alphas that are settled, and NaN for the others.
        """
        widths = forest.ends - forest.starts
        nodes = np.flatnonzero((widths > 1) & ((candidates >= 0) | (widths <= self.max_length)))
        nodes, meanings = self.memory.look_up(words, forest, nodes)
        rows = candidates[nodes]

        blank = self.output.weight.new_zeros
        blanks = blank(1, self.hidden_width), blank(1, 1), blank(1, self.switch_width)
        if recall is None:
            known = [row.expand(len(rows), -1) for row in blanks]
        else:
            known = [take(torch.cat(pair), rows + 1) for pair in zip(blanks, recall, strict=True)]
        if meanings is not None:
            known[0] = meanings
        fixed = np.append(verdicts, np.float32("nan"))[rows, None]
        known.append(send(fixed, blanks[0].device).to(blanks[0]))
        logits, alphas = [blank(0, 1)], [blank(0, 1)]

        def revise(part: slice, left: State, right: State, composed: State) -> State:
            level = SwitchInput(*(column[part] for column in known))
            state, logit, alpha = self(left, right, composed, level)
            logits.append(logit)
            alphas.append(alpha)
            return state

        def by_node(levels: list[Tensor]) -> Tensor:
            values = torch.cat(levels).squeeze(1)
            return blank(len(forest)).index_copy(0, send(nodes, values.device), values)

        state = sweep(forest, leaves, cell, Revision(nodes, revise))
        return Switched(state, by_node(logits), by_node(alphas))
