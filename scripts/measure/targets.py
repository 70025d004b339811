"""The figures of `evaluate-targets`: sentiment towards given spans, aspects, and opinion words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_adacomp.training.corpus.samples import Sample, Target
from spacy_adacomp.training.evaluate.metrics import Figures, percent
from spacy_adacomp.training.evaluate.target_figures import aspect_figures, target_figures

from ..datasets.target_sets import read_target_sets
from .answers import at_most


def evaluate(
    nlp: Language, data: Path, part: str, most: int | None
) -> tuple[Figures, list[Figures]]:
    """The figures of each set, in percent, and a row for each target with a wrong label."""
    figures: Figures = {}
    errors: list[Figures] = []
    for name, parts in read_target_sets(data).items():
        if samples := at_most(most, parts.get(part, [])):
            figures[name], rows = score_set(nlp, samples)
            errors += ({"set": name} | row for row in rows)
    return figures, errors


def score_set(nlp: Language, samples: Sequence[Sample]) -> tuple[Figures, list[Figures]]:
    docs = list(nlp.pipe(sample.text for sample in samples))
    examples = [Example(doc, s.to_doc(nlp)) for doc, s in zip(docs, samples, strict=True)]
    figures = target_figures(examples, "") or {}
    figures.pop("confusion", None)
    mixed = [eg for eg, sample in zip(examples, samples, strict=True) if _has_both_sides(sample)]
    figures["in_mixed_texts"] = (target_figures(mixed, "") or {}).get("accuracy")
    figures["aspects"] = aspect_figures(examples, "")

    targets = list(_labelled_targets(docs, samples))
    figures["opinion_overlap"] = percent(
        _overlaps(span._.opinion, target) for span, target in targets if _has_opinion(target)
    )
    errors = [
        {
            "text": span.doc.text,
            "target": span.text,
            "gold": target.label,
            "label": span._.target_label,
            "score": span._.target_sentiment,
        }
        for span, target in targets
        if span._.target_label != target.label
    ]
    return figures, errors


def _has_both_sides(sample: Sample) -> bool:
    return {"negative", "positive"} <= {target.label for target in sample.targets}


def _has_opinion(target: Target) -> bool:
    return bool(target.opinions) and target.label != "neutral"


def _labelled_targets(
    docs: Sequence[Doc], samples: Sequence[Sample]
) -> Iterator[tuple[Span, Target]]:
    for doc, sample in zip(docs, samples, strict=True):
        for target in sample.targets:
            span = doc.char_span(target.start, target.end, alignment_mode="expand")
            if target.label and span:
                yield span, target


def _overlaps(opinion: Span | None, target: Target) -> bool:
    return opinion is not None and any(
        start < opinion.end_char and opinion.start_char < end for start, end in target.opinions
    )


def score_cases(nlp: Language, path: Path) -> Figures:
    """The rows that have a `side` and a `target`. Misses are counted by their `kind`."""
    read: Any = srsly.read_jsonl(path)
    rows = [row for row in read if "side" in row and "target" in row]
    missed: Counter[str] = Counter()
    outcomes = []
    for row, doc in zip(rows, nlp.pipe(row["text"] for row in rows), strict=True):
        start = doc.text.find(row["target"])
        span = doc.char_span(max(start, 0), start + len(row["target"]), alignment_mode="expand")
        if start < 0 or not span:
            raise ValueError(f"{path}: the target is not in its text: {row}")
        outcomes.append(span._.target_label == row["side"])
        if not outcomes[-1]:
            missed[row.get("kind", "")] += 1
    return {"accuracy": percent(outcomes), "targets": len(rows), "missed": dict(missed)}
