"""The Thinc model. Its parts are registered by the entry points in pyproject.toml."""

from collections.abc import Callable

from thinc.api import Model
from torch import Tensor

from ..nn.batch import Batch
from ..nn.cells import Cell
from ..nn.encoders import Encoder
from ..nn.heads import SpanScorer
from ..nn.network import Output, TreeNetwork
from ..nn.switch import Switch
from .shim import NetworkShim


def build_tree_network(
    encoder: Encoder, cell: Cell, switch: Switch | None = None, bracketer: SpanScorer | None = None
) -> Model[Batch, Output]:
    """Wrap a network for Thinc. Its backward function takes the loss on its output."""
    network = TreeNetwork(encoder=encoder, cell=cell, switch=switch, bracketer=bracketer)
    return Model("tree_network", _forward, shims=[NetworkShim(network)])


def _forward(
    model: Model[Batch, Output], batch: Batch, is_train: bool
) -> tuple[Output, Callable[[Tensor], None]]:
    return get_shim(model)(batch, is_train)


def get_shim(model: Model) -> NetworkShim:
    if not model.shims or not isinstance(model.shims[0], NetworkShim):
        raise ValueError(
            f"The adacomp model must be a spacy_adacomp.TreeNetwork, but got {model.name!r}."
        )
    return model.shims[0]
