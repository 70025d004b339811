"""Scores for `nlp.evaluate`, from the predicted Docs' own sentences and trees."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import accumulate
from statistics import fmean
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..results import phrases, scores
from ..results.doc_scores import DocScores
from ..sentiment_scale import leans
from .gold import BRACKETS_KEY, FIGURATIVE, USES_KEY, gold_labels

Outcomes = dict[str, list[bool]]
_ACCURACIES = (
    *("sentiment_acc", "sentiment_binary_acc", "phrase_acc"),
    *("idiom_acc", "idiom_recall", "idiom_false_alarms"),
)


def make_scorer() -> Callable[..., dict[str, Any]]:
    return score_examples


def score_examples(examples: Iterable[Example], *, prefix: str = "", **_: Any) -> dict[str, Any]:
    """docs/training.md defines each score. One is None where there is no gold for it."""
    outcomes: Outcomes = defaultdict(list)
    brackets = PRFScore()
    for example in examples:
        doc, reference = example.predicted, example.reference
        if (view := DocScores.of(doc, prefix)) is not None:
            _score_labels(doc, view, reference, outcomes)
            _score_brackets(view, reference, brackets)
            for use in reference.spans.get(USES_KEY, ()):
                flagged = any(overlaps(use, found) for found in phrases.idioms(doc, prefix) or ())
                figurative = use.label_ == FIGURATIVE
                outcomes["idiom_acc"].append(flagged == figurative)
                outcomes["idiom_recall" if figurative else "idiom_false_alarms"].append(flagged)
    results = {name: fmean(outcomes[name]) if outcomes[name] else None for name in _ACCURACIES}
    return results | {"bracket_f": brackets.fscore if len(brackets) else None}


def overlaps(gold: Span, found: Span) -> bool:
    """Whether a find covers at least half of a gold span's characters."""
    shared = min(gold.end_char, found.end_char) - max(gold.start_char, found.start_char)
    return 2 * shared >= gold.end_char - gold.start_char


def _score_labels(doc: Doc, view: DocScores, reference: Doc, outcomes: Outcomes) -> None:
    origin = view.records[0].origin
    labels = origin.labels
    signs = np.sign(leans(origin.values or [0] * len(labels)))
    everything = view.parts(0, doc[:].end_char)
    best = {r: r.probs.argmax(axis=1).tolist() for r in view.records}
    for gold in gold_labels(reference):
        if gold.weight < 1:
            continue
        found = view.stored(gold.start_char, gold.end_char)
        if not found or not found[1]:  # it is no plain phrase, and may be the whole text
            if not (parts := view.parts(gold.start_char, gold.end_char)):
                continue
            found = view.stored(*parts[0].extent) if len(parts) == 1 else None
            if parts == everything:
                probs = np.array(list((scores.sentiment_probs(doc, view.prefix) or {}).values()))
                outcomes["sentiment_acc"].append(labels[probs.argmax()] in gold.labels)
                sides = {signs[labels.index(label)] for label in gold.labels if label in labels}
                if sides in ({1}, {-1}):
                    outcomes["sentiment_binary_acc"].append(np.sign(probs @ signs) in sides)
        if found:
            outcomes["phrase_acc"].append(labels[best[found[0]][found[1]]] in gold.labels)


def _score_brackets(view: DocScores, reference: Doc, score: PRFScore) -> None:
    """Unlabelled brackets, less the whole text and whatever lies within a gold word."""
    gold = {(s.start_char, s.end_char) for s in reference.spans.get(BRACKETS_KEY, ())}
    if gold:
        word_ends = dict(sorted(gold, reverse=True))  # the shortest bracket from each start
        whole = min(word_ends), max(end for _, end in gold)
        found = {extent for record in view.records for extent in record.nodes}
        starts = sorted(word_ends)
        reach = [0, *accumulate((word_ends[a] for a in starts), max)]  # of the words up to each
        found = {(start, end) for start, end in found if reach[bisect_right(starts, start)] < end}
        score.score_set(found - {whole}, gold - set(word_ends.items()) - {whole})
