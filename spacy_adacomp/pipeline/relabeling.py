"""Carrying what a model knows over to a new set of labels."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean

import numpy as np
import torch
from spacy.tokens import Doc

from ..heads.gold import gold_labels
from ..nn.scorers import Classifier
from ..results import scores
from ..sentiment_scale import label_shares

#: How many gold spans of each label are read to put the labels in order.
_SAMPLE_SIZE = 100


def restart_classifier(
    classifier: Classifier, old: Sequence[float] | None, new: Sequence[float]
) -> None:
    """Start each new label from the old ones nearest in value; if those have none, at random."""
    weight, bias = classifier.weight.detach().clone(), classifier.bias.detach().clone()
    classifier.start(len(new))
    if old is None:
        return
    # Where the new labels are the finer ones, some get no share, and start as the nearest old one.
    shares = label_shares(old, new)
    shares = np.where(shares.any(axis=1, keepdims=True), shares, label_shares(new, old).T)
    mixture = weight.new_tensor(shares)
    total = mixture.sum(dim=1)
    with torch.no_grad():
        classifier.weight.copy_(mixture @ weight / total.unsqueeze(1))
        classifier.bias.copy_(mixture @ bias / total + total.log())


def place_labels(
    labels: Sequence[str],
    values: Mapping[str, float] | None,
    references: Iterable[Doc],
    pipe: Callable[[Iterable[Doc]], Iterable[Doc]],
    prefix: str,
) -> list[float]:
    """Each label's value. Without `values`, its rank by the model's sentiment for its gold."""
    if values is not None:
        return [values.get(label, 0.0) for label in labels]
    found: dict[str, list[float]] = {label: [] for label in labels}
    for reference in references:
        wanted = [
            (label, gold)
            for gold in gold_labels(reference)
            for label in gold.labels
            if label in found and len(found[label]) < _SAMPLE_SIZE
        ]
        for doc in pipe([reference[:].as_doc()] if wanted else []):
            for label, gold in wanted:
                span = doc.char_span(gold.start_char, gold.end_char, alignment_mode="expand")
                if span is not None:
                    found[label].append(scores.sentiment(span, prefix) or 0.0)
    means = [fmean(sentiments or [0.0]) for sentiments in found.values()]
    return np.argsort(np.argsort(means)).astype(float).tolist()
