import textwrap

import pytest
from reading import BLANK, sentences
from spacy.tokens import Doc

from spacy_adacomp.text.words import MAX_WORDS

PROSE = (
    "We drove to Lake Garda in May with Anna, and I can't say that the Hotel Bellavista was "
    "worth 300 euros - the room was not clean. The staff were kind, though, and breakfast on "
    "Sunday was very good."
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One. two! Three?", ["One .", "two !", "Three ?"]),
        ('She said "Go." "Why?" he asked.', ['She said " Go . "', '" Why ? " he asked .']),
        ("Mr. Lee paid 3.50... or so", ["Mr. Lee paid 3.50 ... or so"]),
        ("Title\n\nBody", ["Title", "Body"]),
        ("Wow!!! 😀 Next", ["Wow ! ! ! 😀", "Next"]),
    ],
)
def test_own_sentences(text, expected):
    assert sentences(text) == expected


def test_the_pipelines_sentences_are_used():
    doc = Doc(BLANK.vocab, words=["a", ".", "B", "c"], sent_starts=[True, False, False, True])
    assert sentences(doc) == ["a . B", "c"]


def test_a_long_sentence_is_cut_at_a_pause_and_nothing_is_lost():
    lengths = [len(piece.split()) for piece in sentences("word " * 99 + ", " + "word " * 200)]
    assert lengths == [100, MAX_WORDS, 200 - MAX_WORDS]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pros:\n- light\n- cheap and\n  sturdy", ["Pros :", "- light", "- cheap and sturdy"]),
        ("1. Too loud\r\n2. too slow.", ["1 . Too loud", "2 . too slow ."]),
        ("# Verdict\nnot good.", ["# Verdict", "not good ."]),
        ("Verdict\n---\nnot good.", ["Verdict --", "not good ."]),
        ("<h1>Verdict</h1><ul><li>light</li><li>loud</li></ul>", ["Verdict", "light", "loud"]),
        ("<p>It was\nnot <b>good</b></p>\n<p>we left</p>", ["It was not good", "we left"]),
        ("Great food<br>Terrible service", ["Great food", "Terrible service"]),
        ("It was not<br />\ngood at all.", ["It was not good at all ."]),
        ("ann: it broke\nbob: sorry.", ["ann : it broke", "bob : sorry ."]),
        ("hi\nmy order is late\ncan you help?", ["hi", "my order is late", "can you help ?"]),
        ("I love it\nThe charger is bad.", ["I love it", "The charger is bad ."]),
        ("Nice phone\nBad battery\nAvoid", ["Nice phone", "Bad battery", "Avoid"]),
        ("The soup was not\ngood", ["The soup was not good"]),
        ("We were sent to\nAndy.", ["We were sent to Andy ."]),
    ],
)
def test_lists_headings_blocks_and_lines(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\n    "])
def test_hard_wrapping_changes_no_sentence(line_break):
    assert len(sentences(PROSE)) == 2
    for width in range(20, 121):
        assert sentences(line_break.join(textwrap.wrap(PROSE, width))) == sentences(PROSE)
