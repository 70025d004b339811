"""Compressing a spaCy pipeline's word vectors into a table small enough to ship."""

import re
import unicodedata
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from spacy.vocab import Vocab

from spacy_adacomp.nn.word_table import WordTable

_EMOJI = (*range(0x2600, 0x27C0), *range(0x2B00, 0x2B56), *range(0x1F300, 0x1FB00))
#: Words of Unicode names that describe the drawing, not its meaning.
_DRAWING = {"with", "and", "of", "in", "sign", "symbol", "mark", "black", "white", "heavy"}
_DRAWING |= {"face", "eyes", "mouth", "open"}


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
    compressed = WordTable(width=data.shape[1])
    compressed.fit(list(table), vectors / vectors.std())
    output.parent.mkdir(parents=True, exist_ok=True)
    safetensors.torch.save_file(compressed.state_dict(), output)
    return len(table)
