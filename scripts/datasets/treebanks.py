"""Readers for the treebanks: SST and MASC."""

from pathlib import Path

from spacy_adacomp.training.corpus.samples import SST_LABELS, Sample
from spacy_adacomp.training.corpus.user_samples import from_tree
from spacy_adacomp.trees.brackets import Tree, prune, read_trees

#: Traces, speaker codes, utterance marks and speech repairs.
_NOT_TEXT = frozenset({"-NONE-", "CODE", "SU", "EDITED"})


def read_tree_file(path: Path) -> list[Tree]:
    try:
        return list(read_trees(path.read_text(encoding="utf-8-sig")))
    except ValueError as error:
        raise ValueError(f"{path}, {error}") from None


def read_sst(path: Path) -> list[Sample]:
    return [from_tree(tree, SST_LABELS) for tree in read_tree_file(path)]


def read_masc(folder: Path) -> dict[str, list[Sample]]:
    """Split by file in sorted order: the 5th of every ten is dev, and the 10th test."""
    parts: dict[str, list[Sample]] = {"train": [], "dev": [], "test": []}
    for number, path in enumerate(sorted(folder.iterdir(), key=lambda path: path.name), 1):
        trees = [prune(tree, _NOT_TEXT) for tree in read_tree_file(path)]
        part = {5: "dev", 0: "test"}.get(number % 10, "train")
        parts[part] += [from_tree(tree) for tree in trees if len(tree.words) > 1]
    return parts
