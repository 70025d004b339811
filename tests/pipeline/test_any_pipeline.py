"""Beside other components. test_storage.py has the ways of keeping a Doc, and processes."""

import json
import subprocess
import sys

import pytest
import spacy
from conftest import table
from invariants import check_leaves, check_scores, check_tree
from spacy.tokens import Doc, DocBin

pytest.importorskip("en_core_web_sm")

TEXT = (
    "The New York Times loved Anna Karenina.\n\nMy old neighbour spilled the beans about the "
    "ending, which was the last straw."
)
IDIOMS = ["spilled the beans", "the last straw"]
MERGERS = ["merge_entities", "merge_noun_chunks"]


@pytest.fixture(scope="module")
def english():
    nlp = spacy.load("en_core_web_sm")
    for name in MERGERS:
        nlp.add_pipe(name, name=f"{name}_before")
    nlp.add_pipe("adacomp", config={"score_spans": ["ents", "noun_chunks"]})
    for name in MERGERS:
        nlp.add_pipe(name, name=f"{name}_after")
    return nlp


def run(english, *mergers):
    return english(
        TEXT, disable=[n for n in english.pipe_names if "merge" in n and n not in mergers]
    )


def test_a_trained_pipeline_keeps_its_annotations(english):
    doc = run(english)
    plain = english(TEXT, disable=english.pipe_names[english.pipe_names.index("ner") + 1 :])
    assert doc.to_json() | {"spans": {}} == plain.to_json() | {"spans": {}}
    assert [span.text for span in doc._.idioms] == IDIOMS
    assert all(-1 <= span._.sentiment <= 1 for span in (*doc.ents, *doc.noun_chunks, *doc.sents))
    check_leaves(doc)
    check_tree(doc)


@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize("names", [MERGERS[:1], MERGERS[1:], MERGERS], ids="+".join)
def test_mergers(english, names, place):
    whole, doc = run(english), run(english, *(f"{name}_{place}" for name in names))
    assert len(doc) < len(whole)
    assert doc._.sentiment == pytest.approx(whole._.sentiment, abs=0.1 if place == "before" else 0)
    assert [span.text for span in doc._.idioms] == IDIOMS
    assert all(-1 <= token._.sentiment <= 1 for token in doc)
    check_scores(doc)
    assert len(doc.to_json()["spans"]["idioms"]) == 2
    if place == "before":
        check_tree(doc)


def test_the_span_group_follows_a_merge_with_its_users_additions(nlp):
    def merged(doc):
        with doc.retokenize() as retokenizer:
            retokenizer.merge(doc[:4])
        return doc

    restored = Doc(nlp.vocab).from_bytes(merged(nlp(TEXT)).to_bytes())
    assert [span.text for span in restored.spans["idioms"]] == IDIOMS
    assert table(restored)[1] == table(nlp(TEXT))[1]
    doc = nlp(TEXT)
    group = doc.spans["idioms"]
    group.append(doc[5:7])
    group.extend([doc[9:11], doc[11:12]])
    group += [doc[len(doc) - 2 :]]
    group[0] = doc[4:6]
    del group[3]
    found = [(span.text, span.label_, span.id_) for span in doc.spans["idioms"]]
    assert [(s.text, s.label_, s.id_) for s in merged(doc).spans["idioms"]] == found


def test_a_token_that_is_split_afterwards_keeps_its_score(nlp):
    doc = nlp("It was supergood fun")
    before, word = doc._.sentiment, doc[2]._.sentiment
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[2], ["super", "good"], heads=[(doc[2], 1), doc[1]])
    assert doc._.sentiment == before and doc[2:4]._.sentiment == word
    assert all(-1 <= span._.sentiment <= 1 for span in (doc[2], doc[3:], doc[:3]))


def test_a_plain_docbin_keeps_the_idioms_alone(nlp):
    (doc,) = DocBin().from_bytes(DocBin(docs=[nlp(TEXT)]).to_bytes()).get_docs(nlp.vocab)
    assert doc._.sentiment is None
    assert [span.text for span in doc.spans["idioms"]] == IDIOMS
    assert len(doc.spans["idioms"].attrs["scores"]) == 2


def test_scores_go_into_to_json(nlp):
    doc = nlp(TEXT)
    assert json.loads(json.dumps(doc.to_json(["sentiment"])))["_"] == {"sentiment": doc._.sentiment}


def test_beside_spacytextblob_and_pytextrank(english):
    # In a process of its own, since they register extensions for good.
    code = f"""
import json, spacy, pytextrank
from spacytextblob import spacytextblob
nlp = spacy.load("en_core_web_sm")
nlp.add_pipe("adacomp")
nlp.add_pipe("spacytextblob"), nlp.add_pipe("textrank")
nlp.add_pipe("adacomp", name="after", config={{"prefix": "after_"}})
doc = nlp({TEXT!r})
assert abs(doc._.sentiment - doc._.after_sentiment) < 1e-4
chunks = [chunk._.sentiment for phrase in doc._.phrases for chunk in phrase.chunks]
print(json.dumps([doc._.sentiment, doc._.blob.polarity, chunks]))
"""
    output = subprocess.check_output([sys.executable, "-c", code])
    sentiment, polarity, chunks = json.loads(output.splitlines()[-1])
    assert sentiment == pytest.approx(run(english)._.sentiment, abs=1e-4)
    assert polarity > 0 and chunks and all(-1 <= chunk <= 1 for chunk in chunks)
