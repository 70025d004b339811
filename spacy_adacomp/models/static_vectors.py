"""The pipeline's static word vectors as the encoder's input."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from spacy.vectors import Vectors
from thinc.api import to_numpy
from torch import Tensor, nn

from ..nn.batch import Batch, Source
from ..nn.encoders import RecurrentEncoder
from ..nn.sized import Projection
from ..nn.tensors import send


class StaticVectorsEncoder(RecurrentEncoder):
    """A BiLSTM over `nlp.vocab.vectors`, which stay fixed and are saved with the vocab.

    Args:
        embedding_width: The vectors are projected to this width, whatever their own.
    """

    embedding: Projection

    def __init__(
        self, *, embedding_width: int = 192, hidden_width: int = 160, depth: int = 2
    ) -> None:
        super().__init__(Projection(width=embedding_width), hidden_width=hidden_width, depth=depth)

    def start(self, source: Source) -> None:
        self.embedding.start(_vectors_of(source).shape[1])

    def embed(self, batch: Batch) -> Tensor:
        assert batch.source is not None
        vectors = _vectors_of(batch.source)
        if (width := vectors.shape[1]) != self.embedding.input_width:
            raise ValueError(
                f"The adacomp model was trained on vectors of width {self.embedding.input_width}, "
                f"but the pipeline's have width {width}."
            )
        words = batch.word_types[0]
        rows = send(look_up(vectors, words), self.embedding.weight.device).to(torch.float32)
        rows = nn.functional.normalize(rows) * math.sqrt(width)
        return self.dropout(self.embedding(rows))


def _vectors_of(source: Source) -> Any:
    if not source.vocab.vectors.size:
        raise ValueError(
            "StaticVectorsEncoder needs word vectors, but the pipeline has none. Set `vectors` "
            "in [initialize], or add the component to a pipeline such as en_core_web_lg."
        )
    return source.vocab.vectors


def look_up(vectors: Any, words: Sequence[str]) -> np.ndarray:
    """(words, width). A word with no vector is tried in lower case, and then gets zeros."""
    if not isinstance(vectors, Vectors) or vectors.mode == "floret":  # these know every word
        return to_numpy(vectors.get_batch(words))
    rows = vectors.find(keys=words)
    rows = np.where(rows >= 0, rows, vectors.find(keys=[word.lower() for word in words]))
    return to_numpy(vectors.data[rows] * (rows >= 0)[:, None])
