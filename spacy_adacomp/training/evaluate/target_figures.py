"""The figures of `adacomp evaluate` for targets and aspects, in percent."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from spacy.scorer import PRFScore
from spacy.training import Example

from ...heads.aspects import AspectHead
from ...heads.gold import ASPECT, ASPECTS_KEY, gold_targets
from ...results.aspects import target_label
from ...results.doc_scores import DocScores
from ...results.scores import sentiment
from ...results.targets import TARGET_LABELS
from ...sentiment_scale import centred, polarity
from .metrics import Figures, in_percent, percent, percent_interval


class Outcome(NamedTuple):
    gold: str
    predicted: str | None  # None without a target head
    of_sentence: str | None  # None for labels without values


def target_figures(examples: Sequence[Example], prefix: str) -> Figures | None:
    outcomes = [outcome for example in examples for outcome in _outcomes(example, prefix)]
    if not outcomes:
        return None
    golds = Counter(outcome.gold for outcome in outcomes)
    counts = Counter(outcome[:2] for outcome in outcomes if outcome.predicted)
    confusion = {
        gold: {label: counts[gold, label] for label in TARGET_LABELS}
        for gold in TARGET_LABELS
        if gold in golds
    }
    are_right = [each.predicted == each.gold for each in outcomes if each.predicted]
    return {
        "count": len(outcomes),
        "accuracy": percent(are_right),
        "accuracy_interval": percent_interval(are_right),
        "macro_f": in_percent(fmean(_f_score(counts, gold) for gold in golds)) if counts else None,
        "majority": in_percent(max(golds.values()) / len(outcomes)),
        "sentence": percent(each.of_sentence == each.gold for each in outcomes if each.of_sentence),
        "confusion": confusion if counts else None,
    }


def _outcomes(example: Example, prefix: str) -> Iterator[Outcome]:
    doc = example.predicted
    stored = DocScores.require(doc, prefix)
    for gold in gold_targets(example.reference):
        if parts := stored.parts(gold.start_char, gold.end_char):
            record = parts[0].record
            score = sentiment(stored.cover(doc, *record.extent), prefix)
            values = record.origin.values
            of_sentence = TARGET_LABELS[1 + polarity(centred(score, values))] if values else None
            span = stored.cover(doc, gold.start_char, gold.end_char)
            yield Outcome(gold.label_, target_label(span, prefix), of_sentence)


def _f_score(counts: Counter[tuple[str, str | None]], label: str) -> float:
    others = [other for other in TARGET_LABELS if other != label]
    missed = sum(counts[label, other] for other in others)
    wrong = sum(counts[other, label] for other in others)
    return PRFScore(tp=counts[label, label], fp=wrong, fn=missed).fscore


def aspect_figures(examples: Sequence[Example], prefix: str) -> Figures | None:
    spans = [span for eg in examples for span in eg.reference.spans.get(ASPECTS_KEY, ())]
    if not spans:
        return None
    scores = AspectHead().score(examples, prefix)
    return {
        "count": sum(span.label_ == ASPECT for span in spans),
        "precision": in_percent(scores["aspect_p"]),
        "recall": in_percent(scores["aspect_r"]),
        "f": in_percent(scores["aspect_f"]),
    }
