"""The figures of `evaluate-real`: accuracy from raw text, and how stable a score is."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.training import Example

from spacy_adacomp.training.corpus.samples import POLARITIES, Sample
from spacy_adacomp.training.evaluate.metrics import Figures, percent

from ..datasets.sentence_sets import read_dynasent, read_neutral_articles
from ..datasets.treebanks import read_sst
from . import behaviour
from .answers import (
    FIVE_CLASSES,
    MAIN_SETS,
    MORE_SETS,
    THREE_CLASSES,
    Measure,
    Model,
    accuracy,
    as_model,
    at_most,
)
from .evaluation import score_treebank

#: A figure's name, its value, and a row for each error behind it.
Result = tuple[str, Figures, list[Figures]]

#: A respelled sentence has moved if its score changes by more than this.
_MOVED = 0.2
_RESPELLINGS: dict[str, Callable[[str], str]] = {
    "no_full_stop": lambda text: text.removesuffix("."),
    "in_quotes": lambda text: f'"{text}"',
    "lower_case": str.lower,
}


def evaluate(
    nlp: Language, data: Path, suite: Path, part: str, *, more: bool, most: int | None
) -> tuple[Figures, list[Figures]]:
    """The figures, in percent, and a row for each error.

    Args:
        suite: The behavioural suite's folder.
        more: Whether to add `MORE_SETS`.
        most: How many texts to draw from each set, for a slow pipeline.
    """
    figures: Figures = {}
    errors: list[Figures] = []
    for name, values, rows in _results(nlp, data, suite, part, more, most):
        figures[name] = values
        errors += ({"set": name} | row for row in rows)
    return figures, errors


def _results(
    nlp: Language, data: Path, suite: Path, part: str, more: bool, most: int | None
) -> Iterator[Result]:
    model = as_model(nlp)
    for name, labelled in (MAIN_SETS | MORE_SETS if more else MAIN_SETS).items():
        yield name, *score_set(model, labelled.measure, labelled.read(data, part, most))

    trees = at_most(most, read_sst(data / "sst" / f"{part}.txt"))
    examples = [Example(nlp.make_doc(tree.text), tree.to_doc(nlp)) for tree in trees]
    yield "sst", score_treebank(nlp, examples), []

    sentences = at_most(most, read_dynasent(data / "dynasent", "*-yelp")[part])
    yield "yelp_moved", *score_respellings(model, [sample.text for sample in sentences])

    cases = [case for case in behaviour.read_suite(suite, part) if case.kind in behaviour.SWAPS]
    yield "person_moved", *score_swaps(model, at_most(most, cases))

    articles = at_most(most, read_neutral_articles(data / "vader")[part])
    yield "neutral_editorials", *score_set(model, FIVE_CLASSES._replace(name="neutral"), articles)


def score_set(
    model: Model, measure: Measure, samples: list[Sample]
) -> tuple[Figures, list[Figures]]:
    outcomes = measure.judge(samples, model([sample.text for sample in samples]))
    errors = [
        {"text": text, "gold": gold, **answer._asdict()}
        for text, gold, answer, is_right in outcomes
        if not is_right
    ]
    return {measure.name: measure.summarise(outcomes), "texts": len(outcomes)}, errors


def score_respellings(model: Model, texts: list[str]) -> tuple[Figures, list[Figures]]:
    """Of the texts that end with one full stop, the share that each respelling moves."""
    texts = [text for text in texts if text.endswith(".") and not text.endswith("..")]
    before = model(texts)
    figures: Figures = {}
    errors: list[Figures] = []
    for change, respell in _RESPELLINGS.items():
        after = model(list(map(respell, texts)))
        has_moved = []
        for text, old, new in zip(texts, before, after, strict=True):
            has_moved.append(abs(new.score - old.score) > _MOVED)
            if has_moved[-1]:
                errors.append({"change": change, "text": text, "scores": [old.score, new.score]})
        figures[change] = percent(has_moved)
    return figures | {"texts": len(texts)}, errors


def score_swaps(model: Model, cases: list[behaviour.Case]) -> tuple[Figures, list[Figures]]:
    """For each kind, the share of sentences whose score moves by 0.1 among its variants."""
    answers = iter(model([text for case in cases for text in case.texts]))
    has_moved: dict[str, list[bool]] = {kind: [] for kind in behaviour.SWAPS}
    errors: list[Figures] = []
    for case in cases:
        scores = {text: next(answers).score for text in case.texts}
        has_moved[case.kind].append(not case.passes(list(scores.values())))
        if has_moved[case.kind][-1]:
            lowest, *_, highest = sorted(scores, key=scores.__getitem__)
            extremes = {text: scores[text] for text in (lowest, highest)}
            errors.append({"change": case.kind, "scores": extremes})
    return {kind: percent(moved) for kind, moved in has_moved.items()}, errors


def score_cases(nlp: Language, path: Path) -> Figures:
    """The rows that have a `side` and no `target`. Misses are counted by their `kind`."""
    read: Any = srsly.read_jsonl(path)
    rows = [row for row in read if "side" in row and "target" not in row]
    for row in rows:
        if row["side"] not in POLARITIES or not isinstance(row.get("text"), str):
            raise ValueError(f"{path}: expected a text and a side of {list(POLARITIES)}: {row}")
    samples = [Sample(row["text"]).label(POLARITIES[row["side"]]) for row in rows]
    outcomes = THREE_CLASSES.judge(samples, as_model(nlp)([row["text"] for row in rows]))
    pairs = zip(rows, outcomes, strict=True)
    missed = Counter(row.get("kind", "") for row, outcome in pairs if not outcome.is_right)
    return {"accuracy": accuracy(outcomes), "texts": len(rows), "missed": dict(missed)}
