"""Gathering the stored results of the runs behind one figure."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from spacy_adacomp.training.evaluate.metrics import Figures

from ..measure.statistics import weighted_scores
from .runner import Workspace
from .runs import BETAS, PaperRun, runs_of, with_beta


def finished(workspace: Workspace, runs: Sequence[PaperRun]) -> list[Figures]:
    return [result for run in runs if (result := workspace.result(run.name)) is not None]


def scores(
    workspace: Workspace, runs: Sequence[PaperRun], key: str, part: str = "test"
) -> list[float]:
    """One for each finished run."""
    return [result[part][key] for result in finished(workspace, runs)]


def cross_validated(workspace: Workspace, config: str) -> tuple[float, ...] | None:
    """Weighted precision, recall and F over the test folds of Idioment. None until all are done."""
    folds = runs_of(config, "idioment")
    results = finished(workspace, folds)
    if len(results) < len(folds):
        return None
    return weighted_scores([result["test"]["confusion"] for result in results])


def binary_if_decided(confusion: dict[str, dict[str, int]]) -> float:
    """Binary accuracy over the texts whose gold label and likeliest label both have a side."""
    outcomes: Counter[bool] = Counter()
    for gold, row in confusion.items():
        for found, count in row.items():
            if "neutral" not in (gold, found):
                outcomes[("positive" in gold) == ("positive" in found)] += count
    return 100 * outcomes[True] / max(outcomes.total(), 1)


def best_beta(workspace: Workspace, config: str) -> int | None:
    """By the mean of the two root accuracies on dev. None until every beta has a result."""
    merits = {}
    for beta in BETAS:
        results = finished(workspace, with_beta(config, beta))
        if not results:
            return None
        merits[beta] = fmean(r["dev"][key] for r in results for key in ("root", "root_binary"))
    return max(merits, key=merits.__getitem__)
