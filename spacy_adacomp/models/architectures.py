"""The Thinc model. Its parts are registered by the entry points in pyproject.toml."""

from collections.abc import Callable
from typing import Any

import torch
from thinc.api import Model
from torch import Tensor

from ..heads import Head
from ..nn.batch import Batch, Source
from ..nn.cells import Cell
from ..nn.encoders import Encoder
from ..nn.network import Output, TreeNetwork
from ..nn.scorers import SpanScorer
from ..nn.switch import Switch
from .shim import NetworkShim
from .tok2vec import Tok2VecEncoder, begin_token_update, find_listeners, predict_tokens


def build_tree_network(
    encoder: Encoder,
    cell: Cell,
    switch: Switch | None = None,
    bracketer: SpanScorer | None = None,
    init_range: float | None = None,
    heads: dict[str, Any] | None = None,
) -> Model[Batch, Output]:
    """Wrap a network for Thinc. Its backward function takes the loss, as a mean over words.

    A tok2vec encoder is the model's one layer, where spaCy finds listeners and Thinc weights.

    Args:
        heads: Each is a `Head` or null. spaCy checks this type before it has built them.
    """
    added: dict[str, Head] = {name: head for name, head in (heads or {}).items() if head}
    # A head that never gets gold must not change what a seed gives the rest.
    with torch.random.fork_rng(devices=[]):
        for name, head in added.items():
            head.name = name
            head.build(word_width=cell.input_width, node_width=cell.hidden_width)
    network = TreeNetwork(
        encoder=encoder,
        cell=cell,
        switch=switch,
        bracketer=bracketer,
        init_range=init_range,
        heads=added,
    )
    layers = [encoder.layer] if isinstance(encoder, Tok2VecEncoder) else []
    return Model("tree_network", _forward, layers=layers, shims=[NetworkShim(network)])


def _forward(
    model: Model[Batch, Output], batch: Batch, is_train: bool
) -> tuple[Output, Callable[[Tensor], None]]:
    shim = get_shim(model)
    if not model.layers:
        return shim(batch, is_train)
    assert batch.source is not None
    if not is_train:
        predict_tokens(model.layers[0], batch.source, shim.device)
        return shim(batch, is_train)

    backprop_tokens = begin_token_update(model.layers[0], batch.source, shim.device)
    output, backprop_network = shim(batch, is_train)

    def backprop(loss: Tensor) -> None:
        backprop_network(loss)
        # spaCy's tagger sums over words. Beside it, a mean would teach a shared layer nothing.
        backprop_tokens(len(batch.words))

    return output, backprop


def skip_update(model: Model, source: Source) -> None:
    """Pass over Docs that have no gold for us. Other listeners may still learn from them."""
    if any(map(len, source.docs)) and find_listeners(model):
        begin_token_update(model.layers[0], source, get_shim(model).device)(0)


def get_shim(model: Model) -> NetworkShim:
    if not model.shims or not isinstance(model.shims[0], NetworkShim):
        raise ValueError(
            f"The adacomp model must be a spacy_adacomp.TreeNetwork, but got {model.name!r}."
        )
    return model.shims[0]
