"""A token that was merged across a sentence's end, after annotation."""

import pytest


def test_spans_around_a_merge_across_sentences_have_scores(nlp, monkeypatch):
    doc = nlp("They liked the big ocean. We really left early.")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[4:7])
    spans = [doc[4:5], doc[3:5], doc[4:6], doc[4:7]]
    on_demand = [(span._.sentiment, span._.compositionality) for span in spans]
    assert all(-1 <= sentiment <= 1 and 0 <= literal <= 1 for sentiment, literal in on_demand)
    assert doc[4]._.sentiment == on_demand[0][0]

    nlp.get_pipe("adacomp").score_spans(spans)
    monkeypatch.setattr("spacy_adacomp.results.doc_scores.COMPOSERS", {})
    found = [span._.sentiment for span in spans]
    assert found == pytest.approx([sentiment for sentiment, _ in on_demand], abs=1e-5)


def test_a_word_merged_with_the_markup_before_it_keeps_its_score(nlp):
    doc = nlp("<b> lovely")
    before = doc._.sentiment
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:])
    assert before is not None and doc._.sentiment == before
