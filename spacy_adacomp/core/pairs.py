"""The kernels that score pairs of words: brackets, links and opinions."""

from ctypes import CDLL
from typing import Any

from torch import Tensor

from ..heads.expressions import LINK_BIAS, ExpressionHead
from ..nn.batch import Batch
from ..nn.pointer import OpinionPointer
from ..nn.scorers import SpanScorer
from .library import SentencesStruct, address, floats
from .linear import PackedLinear, with_width


def _sentences(batch: Batch) -> SentencesStruct:
    return SentencesStruct(len(batch.lengths), batch.longest, address(batch.lengths))


class PackedSpanScorer:
    """`SpanScorer.forward`. Where there is no span, the score is 0."""

    def __init__(self, library: CDLL, scorer: SpanScorer) -> None:
        self.library = library
        edges: Any = scorer.edges[0]
        self.edges = PackedLinear.of(library, edges)
        self.pairing = PackedLinear.of(library, scorer.pairing)
        self.width_bias = scorer.width_bias.clone()

    def __call__(self, batch: Batch, words: Tensor) -> Tensor:
        words = with_width(words, self.edges.inputs)
        result = words.new_zeros(len(batch.lengths), batch.longest, batch.longest)
        self.library.score_spans(
            *(self.edges.struct, self.pairing.struct),
            *(floats(self.width_bias), self.width_bias.numel()),
            *(_sentences(batch), floats(words), floats(result)),
        )
        return result


class PackedLinks:
    """`ExpressionHead.score_links`."""

    def __init__(self, library: CDLL, head: ExpressionHead) -> None:
        self.library = library
        ends: Any = head.ends[-1]
        self.ends = PackedLinear.of(library, ends)
        self.kinds = PackedLinear(library, head.kinds.weight, head.kinds.bias + LINK_BIAS)
        self.distances = head.distances.weight.T.contiguous()
        self.reach = len(self.distances)

    def __call__(self, batch: Batch, words: Tensor) -> Tensor:
        words = with_width(words, self.ends.inputs)
        result = words.new_empty(len(batch.words), 1 + self.reach * self.kinds.outputs)
        self.library.score_links(
            *(self.ends.struct, self.kinds.struct, floats(self.distances), self.reach),
            *(_sentences(batch), floats(words), floats(result)),
        )
        return result


class PackedPointer:
    """`OpinionPointer.forward`."""

    def __init__(self, library: CDLL, pointer: OpinionPointer) -> None:
        self.library = library
        self.linear = PackedLinear.of(library, pointer.linear)
        self.sizes = pointer.sizes[2:4]  # of the offsets and the lengths

    def __call__(self, batch: Batch, states: Tensor) -> Tensor:
        states = with_width(states, self.linear.inputs)
        result = states.new_empty(len(batch.words), sum(self.sizes))
        self.library.point(
            self.linear.struct, *self.sizes, _sentences(batch), floats(states), floats(result)
        )
        return result
