"""Docs that release 0.1.0 annotated with the format-1 pipeline, whose words it read otherwise.

`expected.json` has that release's scores: of each Doc, and of every span of three tokens.
"""

import json

import pytest
import spacy
from conftest import ROOT
from spacy.tokens import DocBin

from spacy_adacomp import to_dict
from spacy_adacomp.text.doc_words import DocWords

FOLDER = ROOT / "tests/fixtures/format-1-markup"
MARKUP, LIST, HASHTAGS = range(3)


@pytest.fixture(scope="module")
def pipeline():
    return spacy.load(ROOT / "tests/fixtures/format-1/pipeline")


def stored(pipeline, index):
    docs = list(DocBin().from_disk(FOLDER / "docs.spacy").get_docs(pipeline.vocab))
    return docs[index], json.loads((FOLDER / "expected.json").read_bytes())[index]


@pytest.mark.parametrize("index", [MARKUP, LIST, HASHTAGS])
def test_the_stored_tree_and_scores_open_whole(pipeline, index):
    doc, expected = stored(pipeline, index)
    assert [[node.start, node.end] for node in doc._.phrase_nodes] == expected["nodes"]
    assert to_dict(doc)["sentiment"] == pytest.approx(expected["sentiment"], abs=1e-4)
    again = pipeline(doc.text)
    assert [[node.start, node.end] for node in again._.phrase_nodes] != expected["nodes"]


@pytest.mark.parametrize("index", [MARKUP, HASHTAGS])
def test_a_span_that_was_not_stored_scores_as_it_did(pipeline, index):
    doc, expected = stored(pipeline, index)
    for start, sentiment in enumerate(expected["triples"]):
        span = doc[start : start + 3]
        # Only that release can tell a script's last word from the tag in its token.
        tolerance = 0.05 if "b</script" in span.text else 1e-4
        assert span._.sentiment == pytest.approx(sentiment, abs=tolerance)


def test_a_span_across_what_are_now_two_list_items_is_scored(pipeline):
    doc, _ = stored(pipeline, LIST)
    span = doc.char_span(doc.text.index("soup"), doc.text.index(",didn't"))
    assert not span._.is_phrase and -1 <= span._.sentiment <= 1


def test_a_stored_sentence_that_now_has_too_many_words_is_read_by_its_leaves(pipeline):
    doc = pipeline.make_doc("didn't,so!!!bad " * 40)
    starts, ends = [token.idx for token in doc], [token.idx + len(token) for token in doc]
    assert len(DocWords(doc).words) == 320
    assert len(DocWords(doc).for_leaves(starts, ends).words) == len(doc) <= 128
