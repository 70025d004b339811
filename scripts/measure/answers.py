"""Scoring any system's answers on the reviews, posts and news that people labelled."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, TypeVar

from spacy.language import Language

from spacy_adacomp.training.corpus.samples import LABEL_VALUES, Sample
from spacy_adacomp.training.evaluate.metrics import percent

from ..datasets import news, posts, reviews
from ..datasets.real_text import side_of
from ..datasets.sentence_sets import Parts, read_dynasent

Row = TypeVar("Row")


class Answer(NamedTuple):
    score: float
    label: str


#: Texts in, and an answer for each out.
Model = Callable[[Sequence[str]], list[Answer]]


class Outcome(NamedTuple):
    text: str
    gold: str
    answer: Answer
    is_right: bool


class Measure(NamedTuple):
    """Which texts count, when an answer is right, and how the outcomes become a percentage."""

    name: str
    counts: Callable[[Sample], bool]
    is_right: Callable[[Sample, Answer], bool]
    summarise: Callable[[Sequence[Outcome]], float | None]

    def judge(self, samples: Sequence[Sample], answers: Sequence[Answer]) -> list[Outcome]:
        return [
            Outcome(sample.text, sample.labels[0].label, answer, self.is_right(sample, answer))
            for sample, answer in zip(samples, answers, strict=True)
        ]


class LabelledSet(NamedTuple):
    title: str
    measure: Measure
    reader: Callable[[Path], Parts]
    path: str  # in the data folder

    def read(self, data: Path, part: str, most: int | None = None) -> list[Sample]:
        """The texts that count for its measure."""
        samples = self.reader(data / self.path)[part]
        return at_most(most, list(filter(self.measure.counts, samples)))


def _has_label(sample: Sample) -> bool:
    return bool(sample.labels)


def _has_opinion(sample: Sample) -> bool:
    return bool(side_of(sample))


def _same_label(sample: Sample, answer: Answer) -> bool:
    return answer.label == sample.labels[0].label


def _same_side(sample: Sample, answer: Answer) -> bool:
    value = LABEL_VALUES[answer.label]
    return (value > 0) - (value < 0) == side_of(sample)


def _same_sign(sample: Sample, answer: Answer) -> bool:
    return (1 if answer.score > 0 else -1) == side_of(sample)


def accuracy(outcomes: Sequence[Outcome]) -> float | None:
    return percent(outcome.is_right for outcome in outcomes)


def macro_recall(outcomes: Sequence[Outcome]) -> float | None:
    by_gold = defaultdict(list)
    for outcome in outcomes:
        by_gold[outcome.gold].append(outcome.is_right)
    return round(100 * fmean(map(fmean, by_gold.values())), 1) if outcomes else None


THREE_CLASSES = Measure("macro_recall", _has_label, _same_side, macro_recall)
FIVE_CLASSES = Measure("five_classes", _has_label, _same_label, accuracy)
BINARY = Measure("binary", _has_opinion, _same_sign, accuracy)

MAIN_SETS = {
    "tweets": LabelledSet("Tweets, macro recall", THREE_CLASSES, posts.read_tweets, "tweets"),
    "senti4sd": LabelledSet(
        "Senti4SD, macro recall", THREE_CLASSES, posts.read_senti4sd, "senti4sd"
    ),
    "tackstrom": LabelledSet(
        "Täckström's sentences, macro recall",
        THREE_CLASSES,
        reviews.read_tackstrom_sentences,
        "tackstrom/finegrained.txt",
    ),
    "sentfin": LabelledSet(
        "SEntFiN, macro recall", THREE_CLASSES, news.read_sentfin, "sentfin/SEntFiN.csv"
    ),
    "cebab": LabelledSet(
        "CEBaB, five classes", FIVE_CLASSES, reviews.read_cebab, "cebab/CEBaB-v1.1.zip"
    ),
    "dynasent": LabelledSet("DynaSent, binary", BINARY, read_dynasent, "dynasent"),
}
MORE_SETS = {
    "blitzer": LabelledSet("Product reviews", BINARY, reviews.read_by_side, "amazon_blitzer"),
    "apps": LabelledSet("App reviews", BINARY, reviews.read_by_side, "android_apps"),
    "oats": LabelledSet("OATS", BINARY, reviews.read_opinion_tuples, "oats"),
    "goemotions": LabelledSet("GoEmotions", BINARY, posts.read_goemotions, "goemotions"),
    "newsmtsc": LabelledSet("NewsMTSC", THREE_CLASSES, news.read_newsmtsc, "newsmtsc"),
}


def as_model(nlp: Language) -> Model:
    def answer(texts: Sequence[str]) -> list[Answer]:
        return [Answer(doc._.sentiment, doc._.sentiment_label) for doc in nlp.pipe(texts)]

    return answer


def at_most(most: int | None, rows: list[Row]) -> list[Row]:
    """The same draw in every run."""
    return rows if most is None or len(rows) <= most else random.Random(0).sample(rows, most)
