"""Pretrained vectors for the corpora's words alone, since every checkpoint holds a copy."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import spacy
from filelock import FileLock
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vectors import Vectors
from spacy.vocab import Vocab

from spacy_adacomp.models.static_vectors import look_up
from spacy_adacomp.saving import replacing
from spacy_adacomp.text.doc_words import DocWords

from . import datasets


def prepare_vectors(pipeline: str, data: Path, folder: Path) -> None:
    """Write a blank pipeline with the vectors, unless it exists."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if folder.exists():
            return
        try:
            source = spacy.load(pipeline).vocab
        except OSError:
            raise ValueError(f"The vectors are missing: spacy download {pipeline}") from None
        if not source.vectors.size:
            raise ValueError(f"{pipeline} has no word vectors. Use one such as en_core_web_lg.")
        words = {word for doc in _all_docs(spacy.blank("en"), data) for word in DocWords(doc).words}
        table = cut_down(source, words)
        nlp = spacy.blank("en")
        rows = np.stack(list(table.values()))
        nlp.vocab.vectors = Vectors(
            strings=nlp.vocab.strings,
            data=rows,
            keys=[nlp.vocab.strings.add(word) for word in table],
        )
        with replacing(folder) as draft:
            nlp.to_disk(draft)


def cut_down(source: Vocab, words: set[str]) -> dict[str, np.ndarray]:
    """By lower-cased word. One with no vector takes another case's, or the mean of its parts'.

    SST keeps "well-acted" and "writer/director" whole, and spaCy's vectors have few such words.
    """
    table = {}
    for word in sorted(words):
        if (key := word.lower()) not in table:
            spellings = look_up(source.vectors, [key, word, key.capitalize(), key.upper()])
            found = spellings[spellings.any(axis=1)][:1]
            if not len(found):
                parts = look_up(source.vectors, re.split(r"[-/\s]+", word))
                found = parts[parts.any(axis=1)]
            if len(found):
                table[key] = found.mean(axis=0)
    return table


def _all_docs(nlp: Language, data: Path) -> Iterator[Doc]:
    for part in datasets.read_sst(nlp, data).values():
        yield from part
    for read in datasets.read_mr, datasets.read_subj, datasets.read_idioment:
        yield from read(nlp, data)
    yield from datasets.read_magpie(nlp, data).test
