import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_adacomp.io.tokenising import make_doc

EMOJI = "".join(random.Random(0).choices([chr(0x1F600 + n) for n in range(64)], k=3000))


@pytest.mark.parametrize(
    "run", [mark * 3000 for mark in ("!", "_", ")", "'s", "?!")] + [EMOJI], ids=lambda run: run[:2]
)
def test_spacy_searches_a_long_run_in_short_pieces(nlp, monkeypatch, run):
    lengths, tokenise = [], nlp.make_doc
    monkeypatch.setattr(nlp, "make_doc", lambda text: lengths.append(len(text)) or tokenise(text))
    text = f"I can't wait{run} It isn't  late. "
    doc = make_doc(nlp, text)
    assert doc.text == text and max(lengths) < 100
    assert [token.norm_ for token in doc[:3]] == ["i", "can", "not"]
    assert [token.text for token in doc[-6:]] == ["It", "is", "n't", " ", "late", "."]
    assert not doc.has_annotation("SENT_START")


@given(st.lists(st.tuples(st.sampled_from("a!. \n😀"), st.sampled_from([1, 32, 33, 200]))))
def test_the_text_is_unchanged(nlp, runs):
    text = "".join(character * count for character, count in runs)
    assert make_doc(nlp, text).text == text


@pytest.mark.parametrize(
    "text", ["Wow" + "!" * 60, "-" * 120, "See https://example.com/?q=" + "%E4%B8%AD" * 60]
)
def test_ordinary_text_has_spacys_tokens(nlp, text):
    assert [t.text for t in make_doc(nlp, text)] == [t.text for t in nlp.make_doc(text)]
