import numpy as np
import pytest
from arrays import SAMPLES, arrays_of, contents, marked, phrases
from hypothesis import given
from hypothesis import strategies as st

from spacy_adacomp.heads.gold import SENTIMENT_KEY, USES_KEY
from spacy_adacomp.heads.texts import CANDIDATES, SENTENCES, TextArrays
from spacy_adacomp.nn.batch import Role
from spacy_adacomp.training.corpus.samples import Labelled, Sample


@pytest.fixture(scope="module")
def parts(nlp):
    return [arrays_of(nlp, sample) for sample in SAMPLES]


def test_each_span_is_on_its_words(parts):
    first = parts[0]
    assert phrases(first, SENTENCES) == ["The soup was cold .", "Mum hit the roof"]
    assert phrases(first, USES_KEY) == phrases(first, CANDIDATES) == ["hit the roof"]
    labels = dict(contents(first)[SENTIMENT_KEY])
    assert labels["cold"] == [1, 0, 0, 1, 0, 0, 0]
    assert labels["The soup was cold . Mum hit the roof"] == [1, 1, 1, 1, 0, 0, 0]


@given(chosen=st.lists(st.integers(0, 2), min_size=1, max_size=6))
def test_joined_and_selected_texts_keep_their_spans(parts, chosen):
    before = [contents(part) for part in parts]
    expected = {key: [row for n in chosen for row in before[n][key]] for key in before[0]}
    joined = TextArrays.join([parts[number] for number in chosen])
    selected = TextArrays.join(parts).select(np.array(chosen))
    for texts in joined, selected:
        assert len(texts) == len(chosen) and contents(texts) == expected
        assert texts.tokens.tolist() == [token for n in chosen for token in parts[n].tokens]
    assert [contents(part) for part in parts] == before


def test_a_change_to_a_copy_leaves_the_source_alone(parts):
    whole = TextArrays.join(parts)
    before = contents(whole), contents(parts[0])
    for copy in whole.select(np.array([0])), TextArrays.join(parts[:1]):
        copy.words[:] = "x"
        for table in copy.tables.values():
            table.bounds[:] = table.values[:] = 0
    assert (contents(whole), contents(parts[0])) == before


def test_a_stand_in_has_the_mean_of_a_soft_label(nlp, monkeypatch):
    monkeypatch.setattr("spacy_adacomp.heads.sentiment._STAND_IN_RATE", 1)
    monkeypatch.setattr("spacy_adacomp.heads.sentiment._DISGUISE_RATE", 0)
    state = nlp.get_pipe("adacomp").state
    labels = [Labelled(0, 8, "neutral", 0.97), Labelled(0, 8, "very positive", 0.03)]
    texts = TextArrays.join([arrays_of(nlp, Sample("The soup was cold.", labels))] * 20)
    state.heads[0].before_step(texts, state.loss_weights)
    assert phrases(texts, CANDIDATES) == ["The soup"] * 20
    assert [each.valence for each in texts.candidates()] == pytest.approx([0.03] * 20, abs=0.15)


def test_a_disguised_stand_in_keeps_its_label_and_loses_the_gold_of_its_words(nlp, monkeypatch):
    monkeypatch.setattr("spacy_adacomp.heads.sentiment._STAND_IN_RATE", 1)
    monkeypatch.setattr("spacy_adacomp.heads.sentiment._DISGUISE_RATE", 1)
    np.random.seed(0)
    state = nlp.get_pipe("adacomp").state
    # A label with two choices is never a stand-in.
    labels = {"was cold": "negative", "cold": "negative|neutral", "soup": "neutral|positive"}
    samples = [marked("The soup was cold.", labels)] * 20
    samples += [marked("We sat in a garden.", {"a garden": "neutral|positive"})] * 20
    texts = TextArrays.join([arrays_of(nlp, sample) for sample in samples])
    texts.tables["of a head"] = texts.tables[SENTENCES]
    state.heads[0].before_step(texts, state.loss_weights)

    words = texts.words[:100].reshape(20, 5)
    assert (words[:, [0, 1, 4]] == ["The", "soup", "."]).all()
    assert set(map(" ".join, words[:, 2:4])) == {"was cold", "a garden"}
    bounds = texts.tables[SENTIMENT_KEY].bounds
    assert sorted((bounds[bounds[:, 0] < 100] % 5).tolist()) == [[1, 2]] * 20 + [[2, 4]] * 20
    assert {each.role for each in texts.candidates() if each.start < 100} == {Role.IDIOM}
    assert phrases(texts, "of a head") == ["We sat in a garden ."] * 20
