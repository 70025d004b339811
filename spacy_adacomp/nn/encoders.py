"""Encoders give each word a vector, which the leaves, parser and switch all read."""

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.forest import Ints
from .batch import Batch, Source
from .devices import without_autocast
from .embedding import WordEmbedding
from .sized import Projection
from .tensors import take

#: On a CPU, a step of an LSTM costs as much as this many more sentences would.
_STEP_COST = 12


class Encoder(nn.Module):
    """The base class of encoders. No vector may depend on what else is in the batch.

    Args:
        width: Of the output. 0 if it is not known until `start`.
    """

    #: The learning rate of the `pretrained` part, as a share of the optimiser's.
    learn_rate_scale = 1.0
    #: Whether it reads the Docs in a batch's `source`.
    reads_docs = False

    def __init__(self, *, width: int = 0) -> None:
        super().__init__()
        self.width = width

    @property
    def pretrained(self) -> nn.Module | None:
        """A part that keeps its weights and dropout rates when the rest are set."""
        return None

    @property
    def is_context_free(self) -> bool:
        """Whether equal words now get equal vectors, so that they can share a leaf."""
        return False

    def start(self, source: Source) -> None:
        """Get ready to train, given a few of the training Docs."""

    def forward(self, batch: Batch) -> Tensor:
        """(words, width)"""
        raise NotImplementedError


class RecurrentEncoder(Encoder):
    """Liu et al. (2017), equation 9, in both directions, beside the word's own vector.

    SST's phrases were labelled out of context, so a leaf needs that context-free path.
    Each direction is an LSTM of its own over right-padded input: unlike a packed
    sequence, that runs in PyTorch's fused CPU kernel, and padding still reaches no word.
    """

    def __init__(
        self, embedding: WordEmbedding | Projection, *, hidden_width: int, depth: int
    ) -> None:
        super().__init__(width=2 * hidden_width + embedding.width)
        if depth < 1:
            raise ValueError(f"The encoder's depth must be at least 1, but got {depth}.")
        widths = [embedding.width] + [2 * hidden_width] * (depth - 1)
        self.embedding = embedding
        self.rightward = nn.ModuleList(nn.LSTM(width, hidden_width) for width in widths)
        self.leftward = nn.ModuleList(nn.LSTM(width, hidden_width) for width in widths)
        self.dropout = nn.Dropout(0.0)

    def embed(self, batch: Batch) -> Tensor:
        """(types, embedding.width) for each of `batch.word_types`."""
        raise NotImplementedError

    def forward(self, batch: Batch) -> Tensor:
        vectors, types = self.embed(batch), batch.word_types[1]
        states = self.run_lstms(batch, vectors, types)
        return torch.cat([states, take(vectors, types).to(states.dtype)], dim=1)

    def run_lstms(self, batch: Batch, vectors: Tensor, rows: Ints) -> Tensor:
        """(words, 2 * hidden_width) from the last layer, given each word's row of `vectors`."""
        words = take(vectors, rows).to(next(self.rightward.parameters()))
        # Under autocast cuDNN would use float16, in which most of these gradients vanish.
        with without_autocast(words.device):
            return self._run_padded(batch, words)

    def _run_padded(self, batch: Batch, states: Tensor) -> Tensor:
        sentences = np.argsort(batch.lengths, kind="stable")
        groups = group_by_length(sentences, batch.lengths) if states.is_cpu else [sentences]
        # Each group's words at (step, sentence), and each word's first place in all of those.
        grids = [batch.grid[group, : batch.lengths[group[-1]]].T for group in groups]
        _, places = np.unique(np.concatenate(grids, axis=None), return_index=True)
        from_end = batch.lengths[batch.sentence_of] - 1 - batch.position
        mirror = batch.offsets[batch.sentence_of] + from_end
        orders = [(grids, places), ([mirror[grid] for grid in grids], places[mirror])]
        for layer in zip(self.rightward, self.leftward, strict=True):
            halves = []
            for lstm, (inputs, outputs) in zip(layer, orders, strict=True):
                runs = [lstm(take(states, grid))[0].flatten(0, 1) for grid in inputs]
                halves.append(take(torch.cat(runs), outputs))
            states = self.dropout(torch.cat(halves, dim=1))
        return states


def group_by_length(sentences: Ints, lengths: Ints) -> list[Ints]:
    """Cut sentences, shortest first, wherever the padding saved pays for another run."""
    ordered = lengths[sentences]
    padding_saved = np.arange(1, len(ordered) + 1) * (ordered[-1] - ordered)
    gains = padding_saved - _STEP_COST * ordered
    if gains.max() <= 0:
        return [sentences]
    shorter, longer = np.split(sentences, [gains.argmax() + 1])
    return group_by_length(shorter, lengths) + group_by_length(longer, lengths)


class BiLSTMEncoder(RecurrentEncoder):
    """The bundled encoder, over an embedding that is stored with the weights."""

    def __init__(self, *, embedding: WordEmbedding, hidden_width: int, depth: int) -> None:
        super().__init__(embedding, hidden_width=hidden_width, depth=depth)

    def embed(self, batch: Batch) -> Tensor:
        return self.embedding(batch)
