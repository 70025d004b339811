"""The kernels that make trees and sweep them."""

from ctypes import CDLL

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ..nn.batch import Batch
from ..nn.cells import LSTMState, TreeLSTM
from ..nn.compositions import Affine, Pool
from ..nn.descent import TreeDescent
from ..nn.memory import Recall
from ..nn.switch import Switch, Switched
from ..trees.chart import with_constraints
from ..trees.forest import Forest, Ints
from .library import (
    CandidatesStruct,
    CellStruct,
    DescentStruct,
    ForestStruct,
    StatesStruct,
    SwitchStruct,
    address,
    floats,
)
from .linear import PackedLinear, with_width


def grow(
    library: CDLL, batch: Batch, scores: NDArray[np.float64], spans: Ints, keep: Ints
) -> Forest:
    """`TreeNetwork.grow`."""
    spans = np.ascontiguousarray(spans)
    starts, ends = spans.T
    if ((ends <= starts) | (batch.sentence_of[starts] != batch.sentence_of[ends - 1])).any():
        raise ValueError("Every tree needs at least one word, and all from one sentence.")
    scores = with_constraints(scores, batch.lengths, keep)
    sizes = 2 * (ends - starts) - 1
    nodes = np.empty((6, sizes.sum()), np.int64)
    library.decode(
        *(address(scores, np.float64), scores.shape[1]),
        *(address(batch.sentence_of), address(batch.position)),
        *(address(spans), len(spans), nodes.shape[1], address(nodes)),
    )
    children, roots = nodes[4:].reshape(-1, 2), sizes.cumsum() - sizes
    return Forest.by_height(nodes[0], nodes[1], nodes[2], children, roots, nodes[3])


def _forest_struct(forest: Forest) -> ForestStruct:
    sizes = np.array(forest.level_sizes, np.int64)
    arrays = sizes, forest.starts, forest.ends, forest.trees, forest.children
    struct = ForestStruct(len(sizes), *map(address, arrays))
    struct.kept = sizes
    return struct


class PackedTreeLSTM:
    """`TreeLSTM.leaf`, and `TreeNetwork.compose`. The update is an `Affine` or a linear `Pool`."""

    def __init__(self, library: CDLL, cell: TreeLSTM, switch: Switch | None) -> None:
        self.library, self.width = library, cell.hidden_width
        update = cell.update
        assert isinstance(update, Pool | Affine)
        self.pool_size = len(update.selector.weight) if isinstance(update, Pool) else 0
        functions = update if isinstance(update, Pool) else update.linear
        self.word = PackedLinear.of(library, cell.word)
        self.phrase = PackedLinear.of(library, cell.gates, functions)
        self.cell = CellStruct(self.width, self.pool_size, self.word.struct, self.phrase.struct)
        self.switch = None
        if switch is not None:
            assert switch.whole is not None
            layers = switch.whole, switch.hidden, switch.output
            self._switch_layers = [PackedLinear.of(library, layer) for layer in layers]
            structs = (layer.struct for layer in self._switch_layers)
            self.switch = SwitchStruct(switch.max_length, switch.mix_cell, *structs)

    def leaf(self, inputs: Tensor) -> LSTMState:
        inputs = with_width(inputs, self.word.inputs)
        h, c = inputs.new_empty(2, len(inputs), self.width).unbind()
        self.library.leaves(self.cell, floats(inputs), len(inputs), floats(h), floats(c))
        return LSTMState(h, c)

    def compose(
        self,
        forest: Forest,
        leaves: LSTMState,
        *,
        candidates: Ints | None = None,
        recall: Recall | None = None,
        verdicts: NDArray[np.float32] | None = None,
        words: object = None,
    ) -> Switched:
        h, c = leaves.h.new_empty(2, len(forest), self.width).unbind()
        h[: forest.n_leaves], c[: forest.n_leaves] = leaves
        mixture = h.new_empty(len(forest.children), self.pool_size)
        logits, alpha = h.new_zeros(2, len(forest)).unbind()
        known = None
        if self.switch is not None:
            assert candidates is not None and verdicts is not None
            remembered = [None] * 3 if recall is None else map(floats, recall)
            known = CandidatesStruct(
                address(candidates), *remembered, address(verdicts, np.float32)
            )
        states = StatesStruct(*map(floats, [h, c, mixture, logits, alpha]))
        self.library.sweep(self.cell, self.switch, known, _forest_struct(forest), states)
        swept = Switched(LSTMState(h, c), mixture=mixture if self.pool_size else None)
        return swept if known is None else swept._replace(logits=logits, alpha=alpha)


class PackedDescent:
    """`TreeDescent.descend`."""

    def __init__(self, library: CDLL, descent: TreeDescent) -> None:
        self.library = library
        self.root = PackedLinear.of(library, descent.root)
        self.sides = PackedLinear.of(library, descent.sides)
        self.child = PackedLinear.of(library, descent.gate, descent.pool)
        layers = self.root.struct, self.sides.struct, self.child.struct
        self.struct = DescentStruct(len(descent.pool.selector.weight), *layers)

    def __call__(self, forest: Forest, roots: Ints, hidden: Tensor, n_words: int) -> Tensor:
        hidden = with_width(hidden, self.root.inputs)
        result = hidden.new_zeros(n_words, self.root.outputs)
        self.library.descend(
            *(self.struct, _forest_struct(forest), address(roots), len(roots)),
            *(floats(hidden), len(forest), floats(result)),
        )
        return result
