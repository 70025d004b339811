"""The statistics of the benchmarks."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from spacy.scorer import PRFScore

#: Counts by gold label, then by predicted label.
Confusion = Mapping[str, Mapping[str, int]]


def weighted_scores(confusions: Sequence[Confusion]) -> tuple[float, float, float]:
    """Each class's precision, recall and F1 in percent, weighted by its share of the gold."""
    by_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for confusion in confusions:
        for gold, row in confusion.items():
            for found, count in row.items():
                if found == gold:
                    by_label[gold].tp += count
                else:
                    by_label[gold].fn += count
                    by_label[found].fp += count
    scores = [(score.precision, score.recall, score.fscore) for score in by_label.values()]
    weights = [score.tp + score.fn for score in by_label.values()]
    precision, recall, f = (100 * np.average(scores, axis=0, weights=weights)).tolist()
    return precision, recall, f


def weighted_f(gold: Sequence[str], found: Sequence[str]) -> float:
    confusion: dict[str, Counter[str]] = defaultdict(Counter)
    for gold_label, found_label in zip(gold, found, strict=True):
        confusion[gold_label][found_label] += 1
    *_, f = weighted_scores([confusion])
    return round(f, 1)


def calibration_error(confidences: Sequence[float], right: Sequence[bool], bins: int = 10) -> float:
    """ECE: over bins of equal width, the mean distance of accuracy from confidence."""
    places = np.minimum(np.multiply(confidences, bins).astype(int), bins - 1)
    gaps = np.bincount(places, np.subtract(right, confidences))
    return round(float(np.abs(gaps).sum() / len(places)), 3)


def spearman(first: Sequence[float], second: Sequence[float]) -> float | None:
    """None if one side is constant."""
    from scipy.stats import spearmanr  # in the `project` extra, which most steps do without

    if len(set(first)) < 2 or len(set(second)) < 2:
        return None
    return round(float(spearmanr(first, second).statistic), 2)
