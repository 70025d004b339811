"""Scoring a model on a corpus whose labels are not its own, through the labels' values."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ...sentiment_scale import label_shares, leans
from ..corpus.label_sets import LabelSet, infer_labels


class LabelBridge(NamedTuple):
    corpus: LabelSet
    targets: dict[str, str]  # a model's label to the corpus's; one that has none is left out

    @property
    def is_identity(self) -> bool:
        return self.targets == {label: label for label in self.corpus.labels}

    def best(self, probs: Mapping[str, float]) -> str:
        """The corpus's likeliest label, given the model's probabilities."""
        totals = dict.fromkeys(self.corpus.labels, 0.0)
        for label, target in self.targets.items():
            totals[target] += probs[label]
        return max(totals, key=totals.__getitem__)


def bridge_labels(model: LabelSet, declared: LabelSet | None, gold: Collection[str]) -> LabelBridge:
    """Each of the model's labels counts as the corpus's nearest in value, on its side of neutral.

    Args:
        declared: The corpus's labels.json, if it has one.
        gold: The labels that occur in the corpus.
    """
    corpus = declared if declared and set(gold) <= set(declared.labels) else None
    if not gold or (set(gold) <= set(model.labels) and not (corpus and _coarser(corpus, model))):
        same = corpus if corpus and set(corpus.labels) == set(model.labels) else model
        same = same._replace(label_values=same.label_values or model.label_values)
        return LabelBridge(same, {label: label for label in model.labels})
    corpus = corpus or infer_labels(gold)[0]
    old, new = model.label_values, corpus.label_values
    if not old or not new:
        lacking = "corpus's (see --labels of `adacomp convert`)" if old else "model's"
        raise ValueError(
            f"The corpus has the labels {corpus.labels}, but the model has {model.labels}. Only "
            f"labels with values can be matched up, and the {lacking} have none."
        )
    nearest = label_shares(old.values(), new.values()).argmax(axis=0)
    has_neutral = 0 in leans(new.values())
    targets = {
        label: list(new)[index]
        for label, lean, index in zip(old, leans(old.values()), nearest, strict=True)
        if lean or has_neutral  # where the corpus has no neutral label, the model must take a side
    }
    return LabelBridge(corpus, targets)


def _coarser(corpus: LabelSet, model: LabelSet) -> bool:
    """As one of three labels, "positive" covers more than it does as one of five."""
    if not (corpus.label_values and model.label_values) or set(corpus.labels) == set(model.labels):
        return False
    return not corpus.label_values.items() <= model.label_values.items()
