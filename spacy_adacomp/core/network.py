"""A copy of a network in which kernels take the place of the methods that they compute."""

import copy
from ctypes import CDLL
from functools import partial
from typing import Any

from torch import nn

from ..heads.aspects import AspectHead
from ..heads.expressions import ExpressionHead
from ..heads.targets import TargetHead
from ..nn.descent import TreeDescent
from ..nn.embedding import WordEmbedding
from ..nn.encoders import RecurrentEncoder
from ..nn.fused import can_fuse
from ..nn.memory import IdiomMemory, Memory
from ..nn.network import TreeNetwork
from ..nn.pointer import OpinionPointer
from ..nn.scorers import SpanScorer
from ..nn.switch import Switch
from .linear import PackedLinear
from .pairs import PackedLinks, PackedPointer, PackedSpanScorer
from .trees import PackedDescent, PackedTreeLSTM, grow
from .words import PackedEmbedding, PackedLSTMs, PackedMemory

#: Each of these is one kernel.
_REPLACED: dict[type, Any] = {
    WordEmbedding: PackedEmbedding,
    SpanScorer: PackedSpanScorer,
    OpinionPointer: PackedPointer,
}
#: These run on packed layers. Any other module, and a user's subclass, runs as it is.
_PACKED = {
    *(TreeNetwork, Switch, IdiomMemory, TreeDescent),
    *(TargetHead, AspectHead, ExpressionHead, nn.Sequential, nn.ModuleDict),
}


def with_core(module: Any, library: CDLL) -> Any:
    """A module for inference with these weights. It must be made again when they change."""
    if type(module) is nn.Linear and module.in_features <= library.most_inputs():
        return PackedLinear(library, module.weight, module.bias)
    if type(module) in _REPLACED:
        return _REPLACED[type(module)](library, module)
    if type(module) not in _PACKED and not _is_plain_encoder(module):
        return module
    parts = {
        name: with_core(part, library)
        for name, part in module._modules.items()
        if not (type(module) is nn.Sequential and type(part) is nn.Dropout)
    }
    twin = copy.copy(module)
    vars(twin).update(parts, _modules=parts, **_kernels(module, library))
    return twin


def _is_plain_encoder(module: object) -> bool:
    return getattr(type(module), "run_lstms", None) is RecurrentEncoder.run_lstms


def _kernels(module: nn.Module, library: CDLL) -> dict[str, Any]:
    """Each under the name of the method that it replaces."""
    match module:
        case RecurrentEncoder():
            return {"run_lstms": PackedLSTMs(library, module)}
        case IdiomMemory():
            return {"forward": PackedMemory(library, module)}
        case ExpressionHead():
            return {"score_links": PackedLinks(library, module)}
        case TreeDescent():
            return {"descend": PackedDescent(library, module)}
        case TreeNetwork(cell=cell, switch=switch) if can_fuse(cell) and _is_plain_switch(switch):
            tree = PackedTreeLSTM(library, cell, switch)
            return {"grow": partial(grow, library), "leaf": tree.leaf, "compose": tree.compose}
        case TreeNetwork():
            return {"grow": partial(grow, library)}
    return {}


def _is_plain_switch(switch: Switch | None) -> bool:
    return switch is None or (
        type(switch) is Switch and type(switch.memory) in (Memory, IdiomMemory)
    )
