"""Small statistics for the evaluation."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev
from typing import Any

import numpy as np

Figures = dict[str, Any]


def percent(outcomes: Iterable[bool]) -> float | None:
    results = list(outcomes)
    return round(100 * sum(map(bool, results)) / len(results), 1) if results else None


def weighted_f(gold: Sequence[str], found: Sequence[str]) -> float:
    """Each class's F1 in percent, weighted by its share of the gold."""
    n_gold, n_found = Counter(gold), Counter(found)
    right = Counter(a for a, b in zip(gold, found, strict=True) if a == b)
    total = sum(n * 2 * right[label] / (n + n_found[label]) for label, n in n_gold.items())
    return round(100 * total / len(gold), 1)


def calibration_error(confidences: Sequence[float], right: Sequence[bool], bins: int = 10) -> float:
    """ECE: over bins of equal width, the mean distance of accuracy from confidence."""
    places = np.minimum(np.multiply(confidences, bins).astype(int), bins - 1)
    gaps = np.bincount(places, np.subtract(right, confidences))
    return round(float(np.abs(gaps).sum() / len(places)), 3)


def spearman(first: Sequence[float], second: Sequence[float]) -> float | None:
    """The correlation of ranks, with ties at their mean rank. None if one side is constant."""
    ranks = []
    for values in first, second:
        _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
        if len(counts) < 2:
            return None
        ranks.append((counts.cumsum() - counts / 2)[places])
    return round(float(np.corrcoef(*ranks)[0, 1]), 2)


def mean_and_spread(values: Sequence[float], places: int = 1) -> str:
    """With the sample standard deviation, where there are several."""
    spread = f" ± {stdev(values):.{places}f}" if len(values) > 1 else ""
    return f"{fmean(values):.{places}f}{spread}"
