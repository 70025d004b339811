"""The papers' data sets as reference Docs, and their seeded splits."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_adacomp.heads.gold import BRACKETS_KEY, SENTIMENT_KEY
from spacy_adacomp.text.characters import unescape
from spacy_adacomp.training.corpus.label_sets import LabelSet
from spacy_adacomp.training.corpus.samples import (
    LABEL_VALUES,
    PARTS,
    SST_LABELS,
    Sample,
    as_one_sentence,
)
from spacy_adacomp.training.corpus.user_samples import from_magpie
from spacy_adacomp.trees.brackets import Tree

from ..datasets.sentence_sets import read_idioment_rows, read_snippets
from ..datasets.treebanks import read_tree_file

Parts = dict[str, list[Doc]]

FIVE = LabelSet(list(LABEL_VALUES), LABEL_VALUES)
TWO = LabelSet(["negative", "positive"], {"negative": -1.0, "positive": 1.0})
THREE = LabelSet(
    ["negative", "other", "positive"], {"negative": -1.0, "other": 0.0, "positive": 1.0}
)
SUBJECTIVITY = LabelSet(["objective", "subjective"], None)
_TWO_NAMES = {"0": "negative", "1": "negative", "3": "positive", "4": "positive"}


class Magpie(NamedTuple):
    """Of the random split."""

    test: list[Doc]  # each has one labelled use
    shares: dict[str, float]  # for each idiom, how many of its training uses are figurative
    confident_only: bool  # the file has only the rows on which all annotators agreed


def tree_doc(nlp: Language, tree: Tree, names: Mapping[str, str]) -> Doc:
    """In the treebank's own tokens, so that each of its nodes is one of ours."""
    words = [unescape(word) for word in tree.words]
    doc = as_one_sentence(Doc(nlp.vocab, words, spaces=[True] * (len(words) - 1) + [False]))
    doc.spans[BRACKETS_KEY] = [doc[start:end] for start, end, _ in tree.brackets]
    doc.spans[SENTIMENT_KEY] = [
        Span(doc, start, end, names[label or ""])
        for start, end, label in tree.brackets
        if label in names
    ]
    return doc


def read_sst(nlp: Language, data: Path, *, binary: bool = False) -> Parts:
    """SST-1; or SST-2, which has no neutral sentence and leaves neutral phrases unlabelled."""
    names = _TWO_NAMES if binary else SST_LABELS
    return {
        part: [
            tree_doc(nlp, tree, names)
            for tree in read_tree_file(data / "sst" / f"{part}.txt")
            if tree.brackets[0].label in names
        ]
        for part in PARTS
    }


def _sentence(nlp: Language, text: str, label: str) -> Doc:
    return as_one_sentence(Sample(text).label(label).to_doc(nlp))


def _read_snippets(nlp: Language, files: Mapping[str, Path]) -> list[Doc]:
    return [
        _sentence(nlp, text, label) for label, path in files.items() for text in read_snippets(path)
    ]


def read_mr(nlp: Language, data: Path) -> list[Doc]:
    files = {label: data / "mr" / f"rt-polarity.{label[:3]}" for label in TWO.labels}
    return _read_snippets(nlp, files)


def read_subj(nlp: Language, data: Path) -> list[Doc]:
    names = {"objective": "plot", "subjective": "quote"}
    files = {label: data / "subj" / f"{name}.tok.gt9.5000" for label, name in names.items()}
    return _read_snippets(nlp, files)


def read_idioment(nlp: Language, data: Path) -> list[Doc]:
    return [_sentence(nlp, *row) for row in read_idioment_rows(data / "idioment/sentences.csv")]


def read_magpie(nlp: Language, data: Path) -> Magpie:
    test, seen, confident = [], defaultdict(list), True
    for row in srsly.read_jsonl(data / "magpie" / "MAGPIE_filtered_split_random.jsonl"):
        if row["label"] in ("i", "l") and row["split"] == "test":
            test.append(from_magpie(row).to_doc(nlp))
            test[-1].spans[BRACKETS_KEY] = []
            confident &= row.get("confidence", 1) == 1
        elif row["label"] in ("i", "l") and row["split"] == "training":
            seen[row["idiom"]].append(row["label"] == "i")
    return Magpie(test, {idiom: fmean(uses) for idiom, uses in seen.items()}, confident)


def deal(docs: Sequence[Doc], n_folds: int, salt: str) -> list[list[Doc]]:
    """Shuffled folds with like shares of each label. Copies of a text stay in one fold."""
    copies: dict[bytes, list[Doc]] = defaultdict(list)
    for doc in docs:
        copies[hashlib.sha256(f"{salt} {doc.text.casefold()}".encode()).digest()].append(doc)
    folds: list[list[bytes]] = [[] for _ in range(n_folds)]
    by_label = sorted(copies, key=lambda key: (copies[key][0].spans[SENTIMENT_KEY][0].label_, key))
    for turn, key in enumerate(by_label):
        folds[turn % n_folds].append(key)
    return [[doc for key in sorted(fold) for doc in copies[key]] for fold in folds]


def split(docs: Sequence[Doc], n_folds: int, fold: int) -> Parts:
    """One fold is test, and a tenth of the rest is dev."""
    test = deal(docs, n_folds, "test")[fold]
    dev = deal(_without(docs, test), 10, "dev")[0]
    (train,) = deal(_without(docs, test + dev), 1, "train")
    return {"train": train, "dev": dev, "test": test}


def _without(docs: Sequence[Doc], others: Sequence[Doc]) -> list[Doc]:
    gone = set(map(id, others))
    return [doc for doc in docs if id(doc) not in gone]
