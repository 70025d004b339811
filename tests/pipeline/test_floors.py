"""Guards against regressions in the bundled model, chiefly the behavioural suite's dev half."""

from itertools import product

import pytest
from conftest import ROOT, make_nlp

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


@pytest.mark.parametrize(("sign", "floor"), [(-1, 95), (1, 95)])
def test_the_sentiment_of_a_users_entry_reaches_its_sentence(sign, floor):
    verbs = "zorch blick frump glorp snarf twizz plonk skrell murg wabb crand dorp"
    forms = list(product(verbs.split(), ["off", "up", "out", "down"]))
    frames = "They {}ed the meeting {}.", "We {}ed {} the order.", "She {}ed it {} yesterday."
    entry = {"kind": "phrasal verb", "sentiment": 0.8 * sign, "always": True}
    nlp = make_nlp()
    nlp.get_pipe("adacomp").add_idioms([entry | {"idiom": " ".join(form)} for form in forms])
    texts = [frame.format(*form) for form in forms for frame in (*frames, "The team {}ed {}.")]
    reached = [sign * doc._.sentiment > 0.1 for doc in nlp.pipe(texts)]
    assert 100 * sum(reached) / len(reached) >= floor
