"""The fine-tuning example of project.yml: its data, and the model before and after."""

import csv
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.pipeline.gold import gold_labels
from spacy_adacomp.pipeline.relabeling import label_shares, place_labels
from spacy_adacomp.sentiment_scale import leans
from spacy_adacomp.training.corpus.samples import Sample
from spacy_adacomp.training.evaluate.metrics import Figures, percent, weighted_f
from spacy_adacomp.training.readers.mixed_corpus import read_examples

from ..datasets.sentence_sets import read_ratings
from .evaluation import component

EDITORIALS = "vader/nytEditorialSnippets_GroundTruth.txt"


def write_editorials(data: Path, output: Path) -> None:
    """Write VADER's editorials as a user's `first-half.csv`, and a held-out `second-half.spacy`.

    A mean rating, from -4 to 4, is neutral if it rounds to zero.
    """
    rows = [
        (text, side if size > 0.5 else "neutral")
        for text, side, size in read_ratings(data / EDITORIALS)
    ]
    half = len(rows) // 2
    output.mkdir(parents=True, exist_ok=True)
    with (output / "first-half.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows[:half]])
    nlp = spacy.blank("en")
    docs = (Sample(text).label(label).to_doc(nlp) for text, label in rows[half:])
    DocBin(["ORTH"], docs=docs).to_disk(output / "second-half.spacy")


def compare(tuned: Language, path: Path) -> dict[str, Figures]:
    """For each score that a `.spacy` file has gold for, the bundled model's and the tuned one's."""
    bundled, _ = load_pipeline(None)
    table: dict[str, Figures] = {}
    for when, nlp in ("before", bundled), ("after", tuned):
        examples = read_examples(nlp, path)
        for name, figure in (
            _score_labels(nlp, tuned, examples) | _score_rest(nlp, examples)
        ).items():
            table.setdefault(name, {})[when] = figure
    return table


def tabulate(comparisons: dict[str, dict[str, Figures]]) -> str:
    """The results of `compare`, by file, as text."""
    lines = []
    for file, table in comparisons.items():
        lines += ["", file, f"{'':<20}{'before':>8}{'after':>8}"]
        lines += [
            f"{name:<20}{row['before']!s:>8}{row['after']!s:>8}" for name, row in table.items()
        ]
    return "\n".join(lines)


def _score_rest(nlp: Language, examples: list[Example]) -> Figures:
    scores = nlp.evaluate(examples)
    names = "bracket_f", "idiom_acc", "idiom_recall", "idiom_false_alarms"
    return {name: round(100 * scores[name], 1) for name in names if scores[name] is not None}


def _score_labels(nlp: Language, tuned: Language, examples: list[Example]) -> Figures:
    """On whole texts, in the tuned model's labels. Another model's are pooled by nearest value."""
    own, target = component(nlp).state, component(tuned).state
    texts = [
        (example.text, gold.labels[0])
        for example in examples
        for gold in gold_labels(example.reference)
        if example.text[gold.start_char : gold.end_char] == example.text.strip()
    ]
    gold = [label for _, label in texts]
    if not gold or not set(gold) <= set(target.labels):
        return {}
    docs = nlp.pipe(text for text, _ in texts)
    probs = np.array([list(doc._.sentiment_probs.values()) for doc in docs])
    values: Any = target.values and dict(zip(target.labels, target.values, strict=True))
    if own.labels != target.labels:
        references = (example.reference for example in examples)
        places = place_labels(target.labels, values, references, nlp.pipe, prefix="")
        probs = probs @ label_shares(own.values, places).T
    found = [target.labels[best] for best in probs.argmax(axis=1)]
    figures = {
        "commonest_label": round(100 * Counter(gold).most_common(1)[0][1] / len(gold), 1),
        "accuracy": percent(a == b for a, b in zip(gold, found, strict=True)),
        "weighted_f": weighted_f(gold, found),
    }
    if values:
        signs = dict(zip(values, np.sign(leans(target.values)), strict=True))
        sides = zip(gold, probs @ list(signs.values()), strict=True)
        figures["binary"] = percent(signs[g] * side > 0 for g, side in sides if signs[g])
    return figures
