"""From a user's samples to a corpus: checked, labelled, split, written and read back."""

import hashlib
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ...heads.gold import EITHER, SENTIMENT_KEY, USES_KEY
from ...io.files import TextFile
from ...text.characters import normalise
from ...text.doc_words import DocWords
from .label_sets import LabelSet, find_strays, infer_labels, label_key
from .samples import PARTS, Labelled, Sample
from .user_samples import RowSample

LABELS_FILE = "labels.json"
FILES = (*(f"{part}.spacy" for part in PARTS), LABELS_FILE)
#: Keeps dev and test from drawing neighbours, which could be all the texts of a rare label.
_TURNS = {"train": 0.0, "dev": 0.3, "test": 0.8}


class UserCorpus(NamedTuple):
    docs: list[Doc]
    label_set: LabelSet
    origin: str  # of the labels' values, as a sentence; empty if the user gave them
    problems: list[str]  # one for each row that gave no Doc, in the file's order


def build(file: TextFile, rows: Iterable[RowSample], given: LabelSet | None) -> UserCorpus:
    """Turn each row into a reference Doc, or into a problem."""
    samples = []
    problems = []
    for line, sample in rows:
        if isinstance(sample, str):
            problems.append((line, sample))
        else:
            samples.append((line, sample))
    counts = Counter(key for _, sample in samples for key in _keys(sample))
    strays = find_strays(counts, given)
    spellings = {label_key(label): label for label in given.labels} if given else {}

    nlp = spacy.blank("en")
    docs = []
    found = set()
    n_lost = 0
    for line, sample in samples:
        try:
            sample.labels = [_respell(gold, spellings, strays) for gold in sample.labels]
            doc = _checked_doc(nlp, sample)
        except ValueError as error:
            problems.append((line, str(error)))
            continue
        docs.append(doc)
        found.update(_keys(sample))
        n_lost += len(sample.labels) - len(doc.spans.get(SENTIMENT_KEY, ()))
    if n_lost:
        file.notes.append(f"{file.name}: left out {n_lost} nodes that cut one of spaCy's tokens")

    if given or not found:
        label_set, origin = given or LabelSet([], None), ""
    else:
        try:
            label_set, origin = infer_labels(found)
        except ValueError as error:
            raise ValueError(f"{file.name}: {error}") from None
    return UserCorpus(docs, label_set, origin, [file.at(*problem) for problem in sorted(problems)])


def _respell(gold: Labelled, spellings: Mapping[str, str], strays: Mapping[str, str]) -> Labelled:
    """With the label as `--labels` spells it. A stray label is an error."""
    keys = gold.label.split(EITHER)
    for key in keys:
        if key in strays:
            raise ValueError(f"the label {key[:40]!r} {strays[key]}")
    return gold._replace(label=EITHER.join(spellings.get(key, key) for key in keys))


def _keys(sample: Sample) -> list[str]:
    return [key for gold in sample.labels for key in gold.label.split(EITHER)]


def _checked_doc(nlp: Language, sample: Sample) -> Doc:
    """Refuse gold that training would pass over."""
    if len(sample.text) > nlp.max_length:
        raise ValueError(f"the text has over {nlp.max_length:,} characters")
    doc = sample.to_doc(nlp)
    doc_words = DocWords(doc)
    if not doc_words.words:
        raise ValueError("the text has no words")
    for start, end, _, _ in () if sample.brackets else sample.labels:
        if doc.char_span(start, end) is None or doc_words.exactly(start, end) is None:
            raise ValueError(f"the phrase {sample.text[start:end]!r} is not made of whole words")
    for start, end, *_ in sample.targets:
        first, last = doc_words.between(start, end)
        if first >= last:
            raise ValueError(f"the target {sample.text[start:end]!r} holds no word")
    if len(doc.spans.get(USES_KEY, ())) < len(sample.uses):
        raise ValueError("an idiom's span holds no word")
    for use in doc.spans.get(USES_KEY, ()):
        start, end = doc_words.between(use.start_char, use.end_char)
        if end - start < 2 or any(start < first < end for first, _ in doc_words.sentences):
            raise ValueError(f"the idiom {use.text!r} is not two or more words of one sentence")
    return doc


def split(docs: list[Doc], dev: float, test: float, seed: int) -> dict[str, list[Doc]]:
    """Shuffled parts with like shares of each label. Copies of a text stay in one part.

    The order of `docs` does not affect which part a text is in.
    """
    copies: dict[bytes, list[Doc]] = defaultdict(list)
    for doc in docs:
        words = " ".join(normalise(doc.text).casefold().split())
        copies[hashlib.sha256(f"{seed} {words}".encode()).digest()].append(doc)
    sizes = _sizes(len(copies), dev, test)
    chosen: dict[str, list[bytes]] = {part: [] for part in PARTS}
    # Dealt in order of label, each text goes to the part that is furthest behind.
    labels = {key: min(map(_text_label, group)) for key, group in copies.items()}
    for key in sorted(copies, key=lambda key: (labels[key], key)):
        behind = min(sizes, key=lambda part: (len(chosen[part]) + _TURNS[part]) / sizes[part])
        chosen[behind].append(key)
    return {part: [doc for key in sorted(chosen[part]) for doc in copies[key]] for part in PARTS}


def _sizes(n_texts: int, dev: float, test: float) -> dict[str, int]:
    """The number of texts in each part that has a share. None of those is empty."""
    shares = dict(zip(PARTS, (round(1 - dev - test, 9), dev, test), strict=True))
    sizes = {part: max(1, round(share * n_texts)) for part, share in shares.items() if share > 0}
    if n_texts < len(sizes):
        raise ValueError(f"{n_texts} different texts are too few for {', '.join(sizes)}.")
    while excess := sum(sizes.values()) - n_texts:
        sizes[max(sizes, key=sizes.__getitem__)] -= 1 if excess > 0 else -1
    return sizes


def _text_label(doc: Doc) -> str:
    for span in doc.spans.get(SENTIMENT_KEY, ()):
        if len(span) == len(doc):
            return span.label_
    return ""


def serialise(parts: Mapping[str, list[Doc]], label_set: LabelSet) -> dict[str, bytes]:
    """The contents of each of FILES."""
    contents = [DocBin(["ORTH", "SENT_START"], docs=parts[part]).to_bytes() for part in PARTS]
    labels = json.dumps(label_set._asdict(), indent=2) + "\n"
    return dict(zip(FILES, [*contents, labels.encode()], strict=True))


def read_docs(path: Path, vocab: Vocab) -> list[Doc]:
    data = path.read_bytes()
    try:
        return list(DocBin().from_bytes(data).get_docs(vocab))
    except (ValueError, TypeError, KeyError, zlib.error):
        raise ValueError(f"{path} is not a .spacy corpus. `adacomp convert` makes one.") from None


def read_labels(path: Path) -> LabelSet | None:
    """None if there is no such file."""
    if not path.exists():
        return None
    try:
        labels, values = LabelSet(**json.loads(path.read_bytes()))
        numbers = None if values is None else {label: float(values[label]) for label in labels}
        return LabelSet(list(labels), numbers)
    except (ValueError, TypeError, KeyError):
        raise ValueError(
            f'{path} must hold "labels", a list, and "label_values", null or a number for each.'
        ) from None
