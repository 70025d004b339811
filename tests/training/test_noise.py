"""Noise changes the spelling of texts, and leaves each label on its words."""

import numpy as np
import pytest
from arrays import SAMPLES, arrays_of, contents, marked, phrases
from thinc.api import fix_random_seed

from spacy_adacomp.heads.gold import SENTIMENT_KEY, USES_KEY
from spacy_adacomp.heads.texts import CANDIDATES, SENTENCES, TEXTS, TextArrays
from spacy_adacomp.training.corpus import noise

COPIES = 60


@pytest.fixture
def texts(nlp):
    fix_random_seed(0)
    return TextArrays.join([arrays_of(nlp, sample) for sample in SAMPLES] * COPIES)


def test_no_share_is_no_change(texts):
    before = contents(texts)
    noise.respell(texts, 0)
    noise.repunctuate(texts, 0)
    assert contents(texts) == before


def test_respelling_moves_no_span_and_changes_only_the_case_of_an_idiom(texts):
    before = {key: table.bounds.copy() for key, table in texts.tables.items()}
    noise.respell(texts, 1)
    assert len(set(phrases(texts, TEXTS))) > 30
    assert all(np.array_equal(texts.tables[key].bounds, before[key]) for key in before)
    assert {phrase.lower() for phrase in phrases(texts, USES_KEY)} == {"hit the roof"}


def test_new_punctuation_leaves_each_span_on_its_words(texts):
    def without_marks(rows):
        return [
            ([word for word in phrase.split() if word not in '."'], row) for phrase, row in rows
        ]

    before = contents(texts)
    noise.repunctuate(texts, 0.6)
    for key, rows in contents(texts).items():
        assert without_marks(rows) == without_marks(before[key]), key
    assert set(phrases(texts, CANDIDATES)) == {"hit the roof", "sat in"}
    # The sentences still cover the words, and a whole text's label takes in its new marks.
    assert " ".join(phrases(texts, SENTENCES)).split() == texts.words.tolist()
    assert len(texts.tokens) == len(texts.words)
    lovely = {phrase for phrase in phrases(texts, SENTIMENT_KEY) if "Lovely" in phrase}
    assert lovely == {"Lovely", "Lovely .", '" Lovely "', '" Lovely . "'}
    assert {"The soup was cold", "was cold"} <= {
        *phrases(texts, SENTENCES),
        *phrases(texts, SENTIMENT_KEY),
    }


def test_a_full_stop_takes_its_own_label_away_with_it(nlp):
    texts = arrays_of(nlp, marked("Fine.", {".": "neutral", "Fine": "positive"}))
    noise.repunctuate(texts, 1)
    assert "." not in texts.words and len(texts.tables[SENTIMENT_KEY]) == 1


def test_an_idiom_that_is_a_whole_sentence_gets_no_marks(nlp):
    texts = arrays_of(nlp, marked("hit the roof", idioms=["hit the roof"]))
    noise.repunctuate(texts, 1)
    assert phrases(texts, TEXTS) == phrases(texts, USES_KEY) == ["hit the roof"]
