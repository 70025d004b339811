"""A label never contradicts its score."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_adacomp import render, to_brackets, to_dict
from spacy_adacomp.results.doc_scores import store_records
from spacy_adacomp.sentiment_scale import centred, choose_label, expected_value, leans

FIVE = [-1, -0.5, 0, 0.5, 1]
scales = st.sampled_from([FIVE, [1, 2, 3, 4, 5], [0, 1], [1, 0, -1], [1, 2, 3, 4]]) | st.lists(
    st.integers(-10, 10).map(lambda tenths: tenths / 10), min_size=2, max_size=11
)


@st.composite
def predictions(draw):
    values = draw(scales)
    counts = st.lists(st.integers(0, 100), min_size=len(values), max_size=len(values))
    weights = draw(counts.filter(any))
    return [weight / sum(weights) for weight in weights], values


@settings(max_examples=400)
@given(predictions())
def test_the_label_agrees_with_the_score(prediction):
    probs, values = prediction
    score = centred(expected_value(probs, values), values)
    scale = leans(values)
    label = scale[choose_label(probs, values)]
    assert label * score >= 0
    if any(0 < other * label < label * label for other in scale):  # a milder one is on its side
        assert abs(score) >= abs(label) / 2
    if 0 in scale and label:
        assert abs(score) >= min(0.2, abs(label) / 2)
    if not label:
        assert abs(score) <= 0.5


@given(scales, st.data())
def test_a_confident_label_is_kept(values, data):
    index = data.draw(st.integers(0, len(values) - 1))
    probs = [0.999 * (other == index) + 0.001 / len(values) for other in range(len(values))]
    assert choose_label(probs, values) == index


@pytest.mark.parametrize(
    ("probs", "values", "expected"),
    [
        ([0.42, 0.08, 0.02, 0.08, 0.4], FIVE, 0),  # both at once
        ([0.42, 0.08, 0.02, 0.08, 0.4], [1, 2, 3, 4, 5], 3),
        ([0.2, 0, 0.15, 0.1, 0.55], FIVE, 0.5),  # milder, and not the likelier neutral
        ([0, 0.35, 0, 0.32, 0.33], FIVE, 0.5),  # the likeliest is on the other side
        ([0, 0.1, 0.35, 0.3, 0.25], FIVE, 0),  # the likeliest contradicts nothing
        ([0, 0, 0.2, 0.3, 0.5], FIVE, 1),
        ([0.49, 0.51], [0, 1], 1),
        ([0.45, 0.05, 0.5], [-1, 0, 1], 0),
        ([0.1, 0.4, 0.5], [-1, 0, 1], 1),
        ([0.4, 0.1, 0.11, 0.39], [1, 2, 3, 4], 2),
        ([0.3, 0.4, 0.3], [0.1, 0.4, 0.7], 0.4),
    ],
)
def test_examples(probs, values, expected):
    assert values[choose_label(probs, values)] == expected


def test_labels_without_values_give_the_likeliest():
    assert choose_label([0.45, 0.05, 0.5], None) == 2


def test_every_output_follows_the_rule(nlp):
    doc = Doc(nlp.vocab, ["Love", "it", "Hate", "it"], sent_starts=[1, 0, 1, 0])
    (records,) = nlp.get_pipe("adacomp").predict([doc])
    records[0].probs[:] = [0.2, 0, 0.15, 0.1, 0.55]
    records[1].probs[:] = [0.55, 0.1, 0.15, 0, 0.2]
    store_records(doc, "", records)
    labels = [item._.sentiment_label for item in (doc, doc[1:3], doc[:2], doc[3])]
    assert labels == ["neutral", "neutral", "positive", "negative"]
    result = to_dict(doc)
    assert [item["label"] for item in (result, *result["sentences"])] == labels[1:]
    assert to_brackets(doc) == "(3 (3 Love) (3 it))\n(1 (1 Hate) (1 it))"
    shown = re.findall("<dt>label</dt><dd>(.*?)</dd>", render(doc, jupyter=False))
    assert set(shown) == {"positive", "negative"}
