"""A spaCy tok2vec layer or listener as the encoder."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import torch
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from thinc.api import Model, chain, noop, torch2xp, xp2torch
from torch import Tensor, nn

from ..nn.batch import Batch, Source
from ..nn.encoders import Encoder
from ..nn.tensors import from_bytes, take, to_bytes


class Tok2VecEncoder(Encoder):
    """Each word has its token's vector from a Thinc `Model[list[Doc], list[Floats2d]]`.

    That model reads whole Docs, and Thinc runs and updates it: it is a layer of the tree
    network's Thinc model, whose forward function leaves the result in `source.vectors`.
    """

    reads_docs = True

    def __init__(self, *, tok2vec: Model) -> None:
        super().__init__()
        # spaCy replaces a listener within its parent, so hold on to a parent.
        self.layer: Model = chain(tok2vec, noop())
        self.dropout = nn.Dropout(0.0)

    def start(self, source: Source) -> None:
        self.layer.initialize(X=source.docs)
        self.width = self.layer.predict(source.docs)[0].shape[1]

    def forward(self, batch: Batch) -> Tensor:
        assert batch.source is not None and batch.source.vectors is not None
        assert batch.tokens is not None
        return self.dropout(take(batch.source.vectors, batch.tokens))

    def get_extra_state(self) -> Tensor:
        return from_bytes(self.layer.to_bytes())

    def set_extra_state(self, state: Tensor) -> None:
        self.layer.from_bytes(to_bytes(state))


def predict_tokens(layer: Model, source: Source, device: torch.device) -> None:
    """Fill `source.vectors`, once however many batches the Docs are spread over."""
    if source.vectors is None:
        _check_listeners(layer, source.docs)
        source.vectors = _join(layer, layer.predict(source.docs), device)


def begin_token_update(
    layer: Model, source: Source, device: torch.device
) -> Callable[[float], None]:
    """Fill `source.vectors`. The function returned sends their gradient back, times a factor.

    It must be called even if there is no gradient: a tok2vec component learns from none
    of its listeners until the last one has answered.
    """
    outputs, backprop = layer.begin_update(source.docs)
    for listener in find_listeners(layer):
        _check_widths(listener, listener.begin_update(source.docs)[0])
    vectors = source.vectors = _join(layer, outputs, device).requires_grad_()

    def finish(factor: float) -> None:
        gradient = torch.zeros_like(vectors) if vectors.grad is None else vectors.grad * factor
        flat: Any = torch2xp(gradient, ops=layer.ops)
        backprop([flat[start:end] for start, end in pairwise(source.offsets)])

    return finish


def _join(layer: Model, outputs: Sequence[Any], device: torch.device) -> Tensor:
    """(tokens, width). A restored Doc's tensor is a NumPy array even on a GPU."""
    arrays = [layer.ops.asarray2f(output) for output in outputs]
    return xp2torch(layer.ops.xp.concatenate(arrays), device=device)


def find_listeners(model: Model) -> list[Model]:
    return [node for node in model.walk() if isinstance(node, Tok2VecListener)]


def _check_listeners(layer: Model, docs: Sequence[Doc]) -> None:
    """Where a Doc has no tensor, a listener would answer with zeros."""
    for listener in find_listeners(layer):
        if any(len(doc.tensor) != len(doc) for doc in docs):
            raise ValueError(
                "adacomp listens to a tok2vec component, but this Doc has no tensor from it. "
                "Keep that component enabled and before adacomp. A DocBin drops tensors: run "
                "the pipeline again, or name your spans in `score_spans` when annotating."
            )
        _check_widths(listener, [doc.tensor for doc in docs])


def _check_widths(listener: Model, outputs: Sequence[Any]) -> None:
    for output in outputs:
        if len(output) and output.shape[1] != listener.get_dim("nO"):
            raise ValueError(
                f"adacomp's listener has width={listener.get_dim('nO')}, "
                f"but the tok2vec component's output has width {output.shape[1]}."
            )
