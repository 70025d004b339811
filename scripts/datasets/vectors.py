"""Compressing a spaCy pipeline's word vectors into a table small enough to ship."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from spacy.vocab import Vocab
from torch import Tensor

from spacy_adacomp.nn.tensors import from_bytes
from spacy_adacomp.nn.word_table import WordTable

_EMOJI = (*range(0x2600, 0x27C0), *range(0x2B00, 0x2B56), *range(0x1F300, 0x1FB00))
#: Words of Unicode names that describe the drawing, not its meaning.
_DRAWING = {"with", "and", "of", "in", "sign", "symbol", "mark", "black", "white", "heavy"}
_DRAWING |= {"face", "eyes", "mouth", "open"}
_K_MEANS_STEPS = 12


def build_word_table(vocab: Vocab, n_words: int, output: Path) -> int:
    """Keep the commonest words, in lower case. An emoji gets the mean of its name's words."""
    data = np.asarray(vocab.vectors.data)
    if not data.size:
        raise ValueError("That pipeline has no word vectors. Try en_core_web_lg.")
    rows: dict[str, int] = {}
    for key, row in vocab.vectors.key2row.items():  # commonest first
        word = vocab.strings[key].lower()
        if len(rows) < n_words and word.isprintable() and " " not in word:
            rows.setdefault(word, vocab.vectors.key2row.get(vocab.strings[word], row))
    table = {word: data[row] for word, row in rows.items()}
    for emoji in map(chr, _EMOJI):
        name = set(re.findall("[a-z]+", unicodedata.name(emoji, "").lower())) & rows.keys()
        if words := sorted(name - _DRAWING or name):
            table.setdefault(emoji, data[[rows[word] for word in words]].mean(axis=0))

    vectors = torch.nn.functional.normalize(torch.from_numpy(np.stack(list(table.values()))))
    vectors -= vectors.mean(dim=0)
    compressed = compress(list(table), vectors / vectors.std())
    output.parent.mkdir(parents=True, exist_ok=True)
    safetensors.torch.save_file(compressed.state_dict(), output)
    return len(table)


def compress(words: Sequence[str], vectors: Tensor) -> WordTable:
    """Product quantisation: k-means on each part of the vectors."""
    table = WordTable(width=vectors.shape[1])
    parts = vectors.split(table.centroids.shape[1], dim=1)
    n_centroids = len(table.centroids) // len(parts)
    generator = torch.Generator().manual_seed(0)
    codes, books = [], []
    for part in parts:
        sample = part[torch.randint(len(part), (64 * n_centroids,), generator=generator)]
        book = sample[:n_centroids]
        for _ in range(_K_MEANS_STEPS):
            nearest = _nearest(sample, book).unsqueeze(1).expand_as(sample)
            book = book.scatter_reduce(0, nearest, sample, "mean", include_self=False)
        codes.append(torch.cat([_nearest(chunk, book) for chunk in part.split(8192)]))
        books.append(book)
    spellings = from_bytes("\n".join(words).encode())
    table.load_state_dict(
        {"spellings": spellings, "codes": torch.stack(codes, 1), "centroids": torch.cat(books)}
    )
    return table


def _nearest(points: Tensor, centroids: Tensor) -> Tensor:
    distances = torch.addmm(centroids.square().sum(dim=1), points, centroids.T, alpha=-2)
    return torch.from_numpy(distances.numpy().argmin(axis=1))
