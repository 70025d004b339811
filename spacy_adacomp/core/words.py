"""The kernels that read a sentence's words: the encoder, and the idiom memory."""

from ctypes import CDLL
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..nn.batch import Batch, Candidate
from ..nn.embedding import WordEmbedding, hash_words
from ..nn.encoders import RecurrentEncoder
from ..nn.memory import IdiomMemory, Recall
from ..trees.forest import Ints
from .library import EmbeddingStruct, MemoryStruct, address, floats
from .linear import PackedLinear, with_width


class PackedEmbedding:
    """`WordEmbedding.forward`."""

    def __init__(self, library: CDLL, embedding: WordEmbedding) -> None:
        self.library, self.table = library, embedding.table
        self.project = PackedLinear.of(library, embedding.project)
        tensors = self.table.codes, self.table.centroids, embedding.features
        self._tensors = codes, centroids, features = [each.detach() for each in tensors]
        self.struct = EmbeddingStruct(
            *(codes.shape[1], *features.shape),
            *(address(codes.numpy(), np.uint8), floats(centroids), floats(features)),
            self.project.struct,
        )

    def __call__(self, batch: Batch) -> Tensor:
        words = batch.word_types[0]
        rows, hashes = self.table.find(words), hash_words(words)
        result = torch.empty(len(words), self.project.outputs, dtype=torch.float32, device="cpu")
        inputs = address(rows), address(hashes, np.uint32)
        self.library.embed(self.struct, *inputs, len(words), floats(result))
        return result


class PackedLSTMs:
    """`RecurrentEncoder.run_lstms`. The first layer reads each distinct word only once."""

    def __init__(self, library: CDLL, encoder: RecurrentEncoder) -> None:
        self.library = library
        pairs = zip(encoder.rightward, encoder.leftward, strict=True)
        self.layers = [[self._pack(lstm) for lstm in pair] for pair in pairs]

    def _pack(self, lstm: Any) -> tuple[PackedLinear, PackedLinear]:
        from_word = PackedLinear(self.library, lstm.weight_ih_l0, lstm.bias_ih_l0)
        return from_word, PackedLinear(self.library, lstm.weight_hh_l0, lstm.bias_hh_l0)

    def __call__(self, batch: Batch, vectors: Tensor, rows: Ints) -> Tensor:
        sentences = address(batch.lengths), len(batch.lengths)
        for layer in self.layers:
            states = vectors.new_empty(len(rows), 2 * layer[0][1].inputs)
            for is_leftward, (from_word, from_state) in enumerate(layer):
                gates = from_word(vectors)
                inputs = floats(gates), address(rows)
                self.library.lstm(
                    from_state.struct, *inputs, *sentences, is_leftward, floats(states)
                )
            vectors, rows = states, np.arange(len(rows), dtype=np.int64)
        return vectors


class PackedMemory:
    """`IdiomMemory.forward`."""

    def __init__(self, library: CDLL, memory: IdiomMemory) -> None:
        self.library, self.input_width = library, memory.words.in_features
        self.widths = memory.hidden_width, 1, memory.switch_width
        evidence = [layer for layer in memory.evidence if isinstance(layer, nn.Linear)]
        layers = memory.meaning, memory.words, memory.query, *evidence, memory.prior
        self._layers = [PackedLinear.of(library, layer) for layer in layers]
        self._tables = [table.detach() for table in (memory.vectors, memory.valences, memory.rated)]
        self.n_rows = len(memory.vectors)
        structs = (layer.struct for layer in self._layers)
        self.struct = MemoryStruct(*map(floats, self._tables), *structs)

    def __call__(self, batch: Batch, words: Tensor) -> Recall:
        sentences = batch.sentence_spans[batch.sentence_of[batch.candidate_spans[:, 0]]].tolist()
        places = [
            self._place(candidate, gaps, *sentence)
            for candidate, gaps, sentence in zip(
                batch.candidates, batch.gaps.tolist(), sentences, strict=True
            )
        ]
        rows = np.array(places, np.int64)
        given = np.array([candidate.valence for candidate in batch.candidates], np.float32)
        words = with_width(words, self.input_width)
        recall = Recall(*[words.new_empty(len(places), width) for width in self.widths])
        self.library.recall(
            *(self.struct, floats(words), batch.longest),
            *(address(rows), address(given, np.float32), len(places), *map(floats, recall)),
        )
        return recall

    def _place(self, candidate: Candidate, gaps: int, first: int, end: int) -> tuple[int, ...]:
        if not (0 <= candidate.row < self.n_rows and candidate.start < candidate.end <= end):
            raise IndexError(f"{candidate} lies outside its sentence or the memory.")
        return *candidate.extent, gaps, first, end, candidate.row, candidate.edits
