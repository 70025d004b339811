import pytest
import spacy
from spacy.tokens import Doc

from spacy_adacomp.text.doc_words import DocWords
from spacy_adacomp.text.words import MAX_WORDS

BLANK = spacy.blank("en")


def sentences(text):
    doc = BLANK(text) if isinstance(text, str) else text
    layout = DocWords(doc)
    return [" ".join(layout.words[start:end]) for start, end in layout.sentences]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("It’s “fine”, I don’t mind.’", "It's \"fine\", I don't mind.'"),
        ("I ca n't -LRB- wo n't -RRB- say `` no '' .", "I can't (won't) say \"no\"."),
        ("A nice cafe\u0301.", "A nice caf\u00e9."),
        ("  Hard\nwrapped \t text\u200b here\n", "Hard wrapped text here"),
        ("<b>Very</b> <a href='x'>good.</a>", "Very good."),
        ("Hello {name}'s friend &amp; co", "Hello name's friend & co"),
        ("I&#39;ve a&nbsp;&quot;caf&eacute;&#x22; &lt;<!-- no -->", 'I\'ve a "café" <'),
        ("I’m sure I 've got ’em, 1\\/2 f\\*\\*k", "I'm sure I've got 'em, 1/2 f**k"),
        ("ok 👍🏽 ❤️", "ok 👍 ❤"),
        ("ｆｕｌｌ width…", "full width..."),
    ],
)
def test_spellings_give_the_same_words(text, plain):
    assert sentences(text) == sentences(plain)


def test_a_merged_token_gives_its_words():
    doc = Doc(BLANK.vocab, words=["the well-known man's hat", "fell"])
    assert sentences(doc) == sentences("the well-known man's hat fell")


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
