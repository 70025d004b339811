import pytest

from scripts.distil.shifters import add_emoji, degree_pairs, embed, negated_twice, side
from spacy_adacomp.training.corpus.samples import Labelled, Sample


def test_a_sentence_needs_two_negators():
    twice = ["I can\u2019t leave without a cake.", "Nothing here isn't fresh."]
    assert negated_twice([*twice, "It is not a knot.", "A notable nose."]) == twice


def test_a_sentence_is_paired_with_itself_less_its_word_of_degree():
    sentences = ["The soup was a bit cold.", "It is much better now.", "We liked it very much."]
    assert list(degree_pairs(sentences, 1))[1::2] == [
        "The soup was cold.",
        "It is better now.",
        "We liked it.",
    ]


def test_other_uses_of_those_words_make_no_pair():
    sentences = ["It rained, so we left early.", "It is far from town.", "A superb, everyday pan."]
    assert not list(degree_pairs([*sentences, "It is very small and really loud."], 9))


def test_a_common_word_of_degree_leaves_room_for_the_others():
    sentences = ["It is very big.", "It is very old.", "It is slightly damp."]
    assert list(degree_pairs(sentences, 1))[::2] == ["It is very big.", "It is slightly damp."]


@pytest.mark.parametrize(
    ("opening", "good", "bad"),
    [
        ("I don't doubt that", "positive|very positive", "very negative|negative"),
        ("It isn't wrong to say that", "positive|very positive", "very negative|negative"),
        ("We never felt that", "very negative|negative", "neutral|positive"),
    ],
)
def test_a_negated_opening_affirms_or_denies_its_clause(opening, good, bad):
    sentences = [f"{opening} it fits.", "I think that it fits.", "There is no shop that I like."]
    clauses = [("the tea is good", "positive"), ("it broke", "negative")]
    unfit = [("it is noon", "neutral"), ("we ate", None), ("great value", "positive")]
    assert [(each.text, each.labels[0].label) for each in embed(sentences, clauses + unfit)] == [
        (f"{opening} the tea is good.", good),
        (f"{opening} it broke.", bad),
    ]
    assert not list(embed(sentences[1:], clauses))


def test_a_text_has_a_side_only_if_its_own_label_has_one():
    assert side(Sample("Fine.").label("positive|very positive")) == "positive"
    assert side(Sample("Fine.").label("neutral|positive")) is None
    assert side(Sample("Fine food.", [Labelled(0, 4, "positive")])) is None


def test_a_fact_takes_the_side_of_its_emoji():
    facts = ["We took the bus.", "It is Monday."]
    emoji = [Sample(">:(").label("very negative"), Sample("\U0001f4ce").label("neutral")]
    samples = list(add_emoji(facts, emoji, 20))
    assert {(">:(" in sample.text, sample.labels[0].label) for sample in samples} == {
        (True, "very negative|negative"),
        (False, "neutral"),
    }
    assert all("the bus" in sample.text or "Monday" in sample.text for sample in samples)
    assert {sample.text.startswith(">:(") for sample in samples[:20]} == {True, False}
