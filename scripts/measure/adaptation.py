"""The fine-tuning example of project.yml: its data, and the model before and after."""

import csv
from collections import defaultdict
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import DocBin

from spacy_adacomp.heads.gold import SENTIMENT_KEY, gold_labels
from spacy_adacomp.io.pipelines import load_pipeline
from spacy_adacomp.pipeline.relabeling import place_labels
from spacy_adacomp.training.corpus.label_sets import LabelSet
from spacy_adacomp.training.corpus.samples import Sample
from spacy_adacomp.training.corpus.user_corpus import read_docs
from spacy_adacomp.training.evaluate.breakdown import measure
from spacy_adacomp.training.evaluate.metrics import Figures

from ..datasets.sentence_sets import read_ratings
from .evaluation import component
from .statistics import weighted_scores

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
    state = component(tuned).state
    references = read_docs(path, tuned.vocab)
    gold = {name for doc in references for label in gold_labels(doc) for name in label.labels}
    if not gold <= set(state.labels):  # the file is there for its trees or its idioms
        for reference in references:
            reference.spans.pop(SENTIMENT_KEY, None)
    values = state.values or place_labels(state.labels, None, references, bundled.pipe, prefix="")
    labels = LabelSet(state.labels, dict(zip(state.labels, values, strict=True)))

    table: dict[str, Figures] = defaultdict(dict)
    for when, nlp in ("before", bundled), ("after", tuned):
        figures = measure(nlp, component(nlp), references, declared=labels)
        for name, figure in _headlines(figures, has_sides=bool(state.values)).items():
            table[name][when] = figure
    return dict(table)


def tabulate(comparisons: dict[str, dict[str, Figures]]) -> str:
    """The results of `compare`, by file, as text."""
    lines = []
    for file, table in comparisons.items():
        lines += ["", file, f"{'':<20}{'before':>8}{'after':>8}"]
        lines += [
            f"{name:<20}{row['before']!s:>8}{row['after']!s:>8}" for name, row in table.items()
        ]
    return "\n".join(lines)


def _headlines(figures: Figures, *, has_sides: bool) -> Figures:
    headlines = {}
    if (sentiment := figures["sentiment"]) and sentiment["roots"]["count"]:
        *_, f = weighted_scores([sentiment["confusion"]["roots"]])
        headlines["commonest_label"] = sentiment["roots"]["majority"]
        headlines["accuracy"] = sentiment["roots"]["accuracy"]
        headlines["weighted_f"] = round(f, 1)
        if has_sides:
            headlines["binary"] = sentiment["roots"]["binary_accuracy"]
    if figures["bracket_f"] is not None:
        headlines["bracket_f"] = figures["bracket_f"]
    if idioms := figures["idioms"]:
        headlines["idiom_acc"] = idioms["accuracy"]
        headlines["idiom_recall"] = idioms["recall"]
        headlines["idiom_false_alarms"] = idioms["false_alarms"]
    return headlines
