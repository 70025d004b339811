"""Changing who a text is about leaves each label on its words."""

import pytest
from arrays import SAMPLES, arrays_of, contents, marked, phrases
from conftest import ROOT
from thinc.api import fix_random_seed

from spacy_adacomp.heads.gold import BRACKETS_KEY, SENTIMENT_KEY, TARGETS_KEY
from spacy_adacomp.heads.texts import CANDIDATES, SENTENCES, TextArrays
from spacy_adacomp.text.words import MAX_WORDS
from spacy_adacomp.training.corpus import people_noise as noise
from spacy_adacomp.training.corpus.samples import Sample, Target

DEAF = [["deaf", "person"]]


def test_no_share_is_no_change(nlp):
    samples = [*SAMPLES, marked("John met his waiter.").label("neutral")]
    texts = TextArrays.join([arrays_of(nlp, sample) for sample in samples])
    before = contents(texts)
    noise.swap_people(texts, {"John": ["Omar"]}, 0)
    noise.describe_people(texts, DEAF, 0)
    assert contents(texts) == before


def swapped(nlp, text, groups):
    """What the text becomes in many draws."""
    fix_random_seed(0)
    texts = TextArrays.join([arrays_of(nlp, marked(text).label("neutral"))] * 30)
    noise.swap_people(texts, groups, 1)
    return set(phrases(texts, SENTIMENT_KEY))


def test_people_are_swapped_alike_throughout_a_text(nlp):
    groups = noise.read_groups(ROOT / "corpus/written/people.txt")
    texts = [text.split() for text in swapped(nlp, "John said the French tutor knew John.", groups)]
    assert all(words[0] == words[6] for words in texts)
    assert len({words[0] for words in texts}) > 10 and len({words[3] for words in texts}) > 10


def test_a_text_gets_the_other_genders_or_none(nlp):
    assert swapped(nlp, "I told her that her son knew his uncle. She agreed.", {}) == {
        "I told him that his daughter knew her aunt . He agreed .",
        "I told them that their child knew their aunt . They agreed .",
    }


def test_they_never_gets_a_singular_verb(nlp):
    assert swapped(nlp, "She is here and he likes it.", {}) == {"He is here and she likes it ."}


def test_a_described_noun_is_a_phrase_with_the_label_of_the_noun(nlp):
    labels = {"waiter": "neutral", "The waiter": "neutral", "was rude": "negative"}
    texts = arrays_of(nlp, marked("The waiter was rude. We hit the roof.", labels))
    before = texts.tables[SENTIMENT_KEY].values.copy()
    noise.describe_people(texts, [["young", "person", "with", "asthma"]], 1)
    grown = "young waiter with asthma"
    assert phrases(texts, SENTIMENT_KEY) == [grown, f"The {grown}", "was rude"]
    assert (texts.tables[SENTIMENT_KEY].values == before).all()
    assert grown in phrases(texts, BRACKETS_KEY)
    assert "hit the roof" in phrases(texts, CANDIDATES)
    assert phrases(texts, SENTENCES) == [f"The {grown} was rude .", "We hit the roof ."]
    assert len(texts.tokens) == len(texts.words)


def test_a_noun_in_an_expression_is_not_described(nlp):
    texts = arrays_of(nlp, marked("She is the poster child for it.").label("neutral"))
    noise.describe_people(texts, DEAF, 1)
    assert "deaf" not in texts.words


def test_only_a_sentence_that_grows_loses_its_targets(nlp):
    targets = [Target(4, 10, "negative"), Target(25, 29, "positive")]
    texts = arrays_of(nlp, Sample("The waiter was rude. The soup was good.", targets=targets))
    assert phrases(texts, TARGETS_KEY) == ["waiter", "soup"]
    noise.describe_people(texts, DEAF, 1)
    assert phrases(texts, TARGETS_KEY) == ["soup"]


def test_no_sentence_grows_past_the_limit(nlp):
    texts = arrays_of(nlp, marked(" ".join(["guests"] * (MAX_WORDS - 2))).label("neutral"))
    noise.describe_people(texts, DEAF, 1)
    assert texts.tables[SENTENCES].lengths.tolist() == [MAX_WORDS]


@pytest.mark.parametrize("content", ["", "deaf person\ndeaf\n", "person to person\n"])
def test_a_description_needs_one_place_for_the_noun(tmp_path, content):
    (path := tmp_path / "descriptions.txt").write_text(content)
    with pytest.raises(ValueError, match="the word 'person' once"):
        noise.read_descriptions(path)
