import unicodedata

import pytest
from conftest import table
from hypothesis import example, given, settings
from hypothesis import strategies as st
from invariants import check_bracket_text, check_leaves, check_notation, check_scores, check_tree

from spacy_adacomp import doc_from_brackets


def joined(pieces, separator=""):
    return st.lists(st.sampled_from(pieces), max_size=40).map(separator.join)


PROSE = joined(
    [
        *("good", " bad", " not", " the", " over the moon", " spill the beans", " but", "n't"),
        *(" ", "\n", "\n\n", ".", "!", ",", "-", "'", "’", '"', "ve", "é", "\u0301", "\u200b"),
        *(
            "😀",
            "🏽",
            "<b>",
            "</b>",
            "<",
            "{",
            "}",
            "&amp;",
            "&#39;",
            "&nbsp;",
            "\\/",
            "-LRB-",
            "``",
        ),
    ]
)
TEXTS = st.text() | PROSE


@settings(max_examples=150)
@given(TEXTS)
def test_any_text_gets_scores_and_binary_trees_over_its_words(nlp, text):
    doc = nlp(text)
    check_scores(doc)
    check_leaves(doc)
    check_tree(doc)


@given(TEXTS, st.data())
def test_any_span_has_scores_and_reasons(nlp, text, data):
    doc = nlp(text)
    start = data.draw(st.integers(0, len(doc)))
    span = doc[start : data.draw(st.integers(start, len(doc)))]
    assert -1 <= span._.sentiment <= 1 and 0 <= span._.compositionality <= 1
    reasons = [span._.opinion, *doc._.key_phrases, *(s.phrase for s in doc._.sentiment_shifts)]
    assert all(-1 <= phrase._.sentiment <= 1 for phrase in reasons if phrase is not None)


@given(PROSE, st.data())
def test_any_merge_leaves_scores(nlp, text, data):
    doc = nlp(text + " so it goes")
    before = doc._.sentiment
    start = data.draw(st.integers(0, len(doc) - 2))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start : data.draw(st.integers(start + 2, len(doc)))])
    assert doc._.sentiment == before
    assert all(-1 <= item._.sentiment <= 1 for item in (*doc, *doc._.phrase_nodes, *doc._.idioms))
    check_scores(nlp(doc))
    check_tree(doc)


@given(st.lists(TEXTS, max_size=5))
def test_a_batch_changes_nothing(nlp, texts):
    assert [table(doc) for doc in nlp.pipe(texts)] == [table(nlp(text)) for text in texts]


@given(joined([" café", " naïve", " Ångström", " 한국", " good", " not", "-style", ",", "."]))
def test_composed_and_decomposed_letters_score_alike(nlp, text):
    decomposed = nlp(unicodedata.normalize("NFD", text))
    assert decomposed._.sentiment == pytest.approx(nlp(text)._.sentiment, abs=1e-5)


TREES = st.recursive(
    st.text(st.characters(exclude_characters="() \t\r\n"), min_size=1, max_size=3),
    lambda parts: st.lists(parts, min_size=1, max_size=3).map(lambda p: f"(X {' '.join(p)})"),
)
BRACKET_TEXTS = TREES | joined(["(", ")", "(2 ", " a)", "\n", "\\", "\xa0", "-LRB-"]) | st.text()


@settings(max_examples=300)
@given(BRACKET_TEXTS)
@example("(\r\x1e a)")  # from the fuzzer: a word that Python counts as blank
def test_any_bracket_text_is_refused_or_read(text):
    check_bracket_text(text)


@given(BRACKET_TEXTS)
def test_any_bracket_text_is_refused_or_becomes_a_doc(nlp, text):
    try:
        doc = doc_from_brackets(nlp.vocab, text)
    except ValueError as error:
        assert type(error) is ValueError and ("line" in str(error) or "no tree" in str(error))
    else:
        check_scores(nlp(doc))


NOTATION = ["someone", "something", "one's", "the", "be", "up", "cut", "s", ",", "'s", "-"]


@settings(max_examples=300)
@given(joined(NOTATION, " ") | st.text())
@example("p\udce7\np")  # from the fuzzer: an id that spaCy cannot store
def test_any_notation_is_refused_or_matches_safely(form):
    check_notation(form)
