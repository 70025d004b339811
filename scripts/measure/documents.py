"""Precision and recall in unlabelled documents, by the model-labelled files of corpus/idioms."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_adacomp.idioms.kinds import IDIOM
from spacy_adacomp.io.documents.readers import Syntax, read_document
from spacy_adacomp.io.files import open_text
from spacy_adacomp.io.folders import is_about_the_folder, walk
from spacy_adacomp.training.evaluate.metrics import Figures, percent

from ..datasets.idiom_sets import sentence_key
from ..datasets.sentence_sets import read_editorials, read_table
from .evaluation import component

_SAMPLE_SIZES = {"idioms": 200, "others": 200, "unlisted": 100}
_RECALL_SENTENCES, _RECALL_WORDS = 300, range(6, 36)


class Find(NamedTuple):
    key: str  # of the sentence
    id: str
    sample: str
    sentence: str  # with the find in brackets


def read_sentences(data: Path, part: str) -> dict[str, list[str]]:
    """Of the editorials, and of each folder `text-*`, where a key decides the part."""
    sets = {"editorials": [sample.text for sample in read_editorials(data / "vader")[part]]}
    for folder in sorted(data.glob("text-*")):
        sentences = dict.fromkeys(_sentences(folder))
        sets[folder.name] = [
            s for s in sentences if int(sentence_key(s), 16) % 2 == (part == "test")
        ]
    return sets


def _sentences(folder: Path) -> Iterator[str]:
    for path in walk(folder):
        if (syntax := Syntax.of(path.name)) and not is_about_the_folder(path):
            with open_text(path) as file:
                for passage in read_document(file, syntax).passages:
                    yield from re.split(r"(?<=[a-z]{2}[.!?])\s+|\n+", passage.prose.text)


def recall_sample(sets: dict[str, list[str]]) -> list[str]:
    """As many from each set, drawn without the model."""
    drawn = []
    for sentences in sets.values():
        fitting = [each for each in sentences if len(each.split()) in _RECALL_WORDS]
        drawn += sorted(fitting, key=sentence_key)[: _RECALL_SENTENCES // len(sets)]
    return drawn


def score_recall(nlp: Language, sentences: list[str], path: Path) -> Figures:
    """An expression is found if one find has over half of its words."""
    marked = defaultdict(list)
    for row in read_table(path):
        marked[row["key"]].append(row)
    outcomes: dict[str, list[bool]] = defaultdict(list)
    read = [each for each in sentences if sentence_key(each) in marked]
    for doc in nlp.pipe(read):
        for row in marked[sentence_key(doc.text)]:
            if row["words"]:
                is_found = any(_has_most(span, row["words"]) for span in doc._.expressions)
                for name in "all", "idioms" if row["kind"] == "idiom" else "others":
                    outcomes[name].append(is_found)
    figures = {
        name: {"recall": percent(each), "count": len(each)} for name, each in outcomes.items()
    }
    return figures | {"unread": len(sentences) - len(read)}


def _has_most(span: Span, words: str) -> bool:
    wanted = re.findall(r"\w+", words.lower())
    found = re.findall(r"\w+", " ".join(token.lower_ for token in span._.expression_words))
    return 2 * sum(word in found for word in wanted) > len(wanted)


def sample_finds(nlp: Language, sets: dict[str, list[str]]) -> list[Find]:
    """Of the idioms, of the other expressions, and of the idioms that `unlisted_idioms` adds.

    Each find's place in the draw depends on it alone, so that most of a sample's
    verdicts still hold for the next model.
    """
    texts, state = list(chain(*sets.values())), component(nlp).ready()
    finds = [
        _find(doc, span, "idioms" if span.label_ == IDIOM else "others")
        for doc in nlp.pipe(texts)
        for span in doc._.expressions
    ]
    with state.overriding(unlisted_idioms=True):
        finds += [
            _find(doc, span, "unlisted")
            for doc in nlp.pipe(texts)
            for span in doc._.idioms
            if span._.meaning is None
        ]
    finds.sort(key=lambda find: random.Random(find.key + find.id).random())
    return [
        find
        for name, size in _SAMPLE_SIZES.items()
        for find in [each for each in finds if each.sample == name][:size]
    ]


def _find(doc: Doc, span: Span, sample: str) -> Find:
    text = f"{doc.text[: span.start_char]}[{span.text}]{doc.text[span.end_char :]}"
    return Find(sentence_key(doc.text), span.id_, sample, text)


def score_finds(finds: list[Find], path: Path) -> Figures:
    """Precision by the verdicts on file. A find that has none is counted as unread."""
    verdicts = {(row["key"], row["id"]): row["verdict"] == "right" for row in read_table(path)}
    figures = {}
    for name in _SAMPLE_SIZES:
        found = [verdicts.get(find[:2]) for find in finds if find.sample == name]
        read = [verdict for verdict in found if verdict is not None]
        figures[name] = {"precision": percent(read), "read": len(read), "unread": found.count(None)}
    return figures
