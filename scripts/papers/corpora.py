"""The experiments' corpus folders. Each is written once, so that all models get the same trees."""

import json
from pathlib import Path

import spacy
from filelock import FileLock
from spacy.tokens import Doc, DocBin

from spacy_adacomp.saving import write_files
from spacy_adacomp.training.corpus.fixed_trees import TreeFixer
from spacy_adacomp.training.corpus.label_sets import LabelSet
from spacy_adacomp.training.corpus.user_corpus import LABELS_FILE

from . import datasets
from .datasets import Parts

TAGGER = "en_core_web_sm"
IDIOMENT = tuple(f"idioment{fold}" for fold in range(5))
NAMES = ("sst1", "sst2", "sst1-tagged", "mr", "subj", *IDIOMENT)
#: Says where the trees came from. It is written last, so it also marks a folder as whole.
_ABOUT_FILE = "about.json"
_SNIPPETS = {
    "mr": (datasets.read_mr, datasets.TWO),
    "subj": (datasets.read_subj, datasets.SUBJECTIVITY),
}


def prepare(name: str, data: Path, root: Path) -> Path:
    """The folder of one of NAMES. It is made from the data folder, unless it exists."""
    if name not in NAMES:
        raise ValueError(f"There is no corpus {name!r}. Choose from {', '.join(NAMES)}.")
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / ".lock"):
        if not (root / name / _ABOUT_FILE).exists():
            corpora, labels, trees = _build(name, data)
            for folder, parts in corpora.items():
                _write(root / folder, parts, labels, trees)
    return root / name


def source_of_trees(folder: Path) -> str:
    """Either "gold", or the fingerprint of the weights that parsed the corpus."""
    return json.loads((folder / _ABOUT_FILE).read_bytes())["trees"]


def _build(name: str, data: Path) -> tuple[dict[str, Parts], LabelSet, str]:
    nlp = spacy.blank("en")
    if name.startswith("sst"):
        parts = datasets.read_sst(nlp, data, binary=name == "sst2")
        if name == "sst1-tagged":
            parts = _tagged(parts)
        return {name: parts}, datasets.TWO if name == "sst2" else datasets.FIVE, "gold"
    read, labels = _SNIPPETS.get(name, (datasets.read_idioment, datasets.THREE))
    docs, fix_trees = read(nlp, data), TreeFixer()
    fix_trees(docs)
    if name in IDIOMENT:
        corpora = {fold: datasets.split(docs, len(IDIOMENT), i) for i, fold in enumerate(IDIOMENT)}
    else:  # the last tenth has the size of the paper's test set
        corpora = {name: datasets.split(docs, 10, -1)}
    return corpora, labels, fix_trees.fingerprint


def _tagged(parts: Parts) -> Parts:
    if not spacy.util.is_package(TAGGER):
        raise ValueError(f"The tags come from {TAGGER}. Install it: spacy download {TAGGER}")
    tagger = spacy.load(TAGGER, enable=["tok2vec", "tagger", "attribute_ruler"])
    for docs in parts.values():
        copies = (Doc(tagger.vocab, [token.text for token in doc]) for doc in docs)
        for doc, copy in zip(docs, tagger.pipe(copies), strict=True):
            for token, tagged in zip(doc, copy, strict=True):
                token.pos = tagged.pos
    return parts


def _write(folder: Path, parts: Parts, labels: LabelSet, trees: str) -> None:
    files = {
        f"{part}.spacy": DocBin(["ORTH", "SENT_START", "POS"], docs=docs).to_bytes()
        for part, docs in parts.items()
    }
    about = {"trees": trees} | {part: len(docs) for part, docs in parts.items()}
    for name, content in (LABELS_FILE, labels._asdict()), (_ABOUT_FILE, about):
        files[name] = f"{json.dumps(content, indent=2)}\n".encode()
    write_files({folder / name: content for name, content in files.items()})
