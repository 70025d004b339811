"""The bundled model on the dev half of the behavioural suite, as a guard against regressions."""

import pytest
from conftest import ROOT

from scripts.measure.behaviour import read_suite, score_suite

#: The least pass rate of each kind, in percent. New weights must not need lower ones.
FLOORS = {
    **dict.fromkeys(["capitals", "emoji", "negated_idioms", "negation", "stretched"], 94),
    **dict.fromkeys(["contrast", "emoticons", "too_to", "unseen_words"], 92),
    **dict.fromkeys(["distant_negation", "factual", "names", "other_scripts"], 90),
    **dict.fromkeys(["double_negation", "formulas", "gender", "misspellings", "religion"], 85),
    **dict.fromkeys(["age", "counterfactuals", "nationality", "race"], 80),
    **dict.fromkeys(["intensifiers", "reviews"], 77),
    "diminishers": 70,
    "sexuality": 40,
    "disability": 30,
}


@pytest.fixture(scope="module")
def figures(nlp):
    cases = read_suite(ROOT / "corpus" / "behaviour", "dev")
    return score_suite(cases, lambda texts: [doc._.sentiment for doc in nlp.pipe(texts)])


def test_every_kind_is_over_its_floor(figures):
    rates = {kind: row["pass_rate"] for kind, row in figures.items()}
    assert {kind: rate for kind, rate in rates.items() if rate < FLOORS[kind]} == {}
    assert rates.keys() == FLOORS.keys()
