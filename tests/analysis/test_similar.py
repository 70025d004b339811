# ruff: noqa: F811
import json

import numpy as np
import pytest
from conftest import make_nlp
from research import command, paper_model  # noqa: F401
from spacy.tokens import DocBin

from spacy_adacomp import doc_from_brackets
from spacy_adacomp.analysis.similarity import similar_compositions

TEXTS = [
    "The soup was very bad, and the bread was not fresh.",
    "A very good film. A Very Good film indeed.",
    "",
    "Really bad! The staff were extremely rude and rather slow.",
]


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    return tmp_path / "texts.txt"


@pytest.mark.parametrize(("n", "max_words"), [(1, 2), (4, 5), (100, 30)])
def test_it_agrees_with_brute_force(nlp, n, max_words):
    query, docs = nlp("really bad")[:], list(nlp.pipe(TEXTS))
    own, best = np.array(query._.composition_weights), {}
    for span in (s for doc in docs for s in doc._.phrase_nodes if len(s) <= max_words):
        other = np.array(span._.composition_weights)
        cosine = own @ other / np.linalg.norm(own) / np.linalg.norm(other)
        best[span.text.lower()] = max(cosine, best.get(span.text.lower(), 0))
    best.pop("really bad", None)
    found = similar_compositions(query, iter(docs), n=n, max_words=max_words)
    assert [cosine for _, cosine in found] == pytest.approx(sorted(best.values())[::-1][:n])
    assert all(cosine == pytest.approx(best[span.text.lower()]) for span, cosine in found)


def test_extra_spaces_change_nothing(nlp):
    docs = nlp.pipe(["Really\u00a0bad", "very \n good"])
    ((span, _),) = similar_compositions(nlp("really bad")[:], docs, max_words=2)
    assert span.text == "very \n good"


def test_a_prefix():
    nlp = make_nlp(prefix="sim_")
    assert len(similar_compositions(nlp("so good")[:], nlp.pipe(TEXTS), n=3, prefix="sim_")) == 3


def test_what_cannot_be_compared(nlp):
    doc = nlp("really bad")
    other = make_nlp()
    shim = other.get_pipe("adacomp").ready().shim
    shim.network.classifier.weight.data += 1
    shim.forget_fingerprint()
    for span, docs, cause in [
        (doc[:1], [], "two or more words"),
        (nlp.make_doc("so good")[:], [], "has not annotated"),
        (doc[:], [nlp.make_doc("so good")], "not annotated by the span's model"),
        (doc[:], [other("so good")], "not annotated by the span's model"),
    ]:
        with pytest.raises(ValueError, match=cause):
            similar_compositions(span, docs)
    with pytest.raises(ValueError, match="n >= 1"):
        similar_compositions(doc[:], [], n=0)
    with pytest.raises(TypeError, match="Span"):
        similar_compositions(doc, [])
    with pytest.raises(TypeError, match=r"nlp\.pipe"):
        similar_compositions(doc[:], TEXTS)


def test_the_command_gives_what_python_does(nlp, corpus, command):
    status, out, _ = command("similar", "really bad", "--corpus", corpus, "--top", 3, "--json")
    expected = similar_compositions(nlp("really bad")[:], nlp.pipe(TEXTS), n=3)
    rows = list(map(json.loads, out.splitlines()))
    assert status == 0
    assert [row["phrase"] for row in rows] == [span.text for span, _ in expected]
    assert rows[0]["parts"] == [child.text for child in expected[0][0]._.phrase_children]
    assert rows[0]["cosine"] == pytest.approx(expected[0][1], abs=1e-4)


@pytest.mark.parametrize("phrase", ["(not very) good", "not (very good)"])
def test_parentheses_decide_the_tree(corpus, command, phrase):
    assert f"Composed like: {phrase}" in command("similar", phrase, "--corpus", corpus)[1]


def test_a_bad_row_is_named_and_the_rest_are_searched(tmp_path, command):
    (tmp_path / "a.jsonl").write_text('{"review": "very bad"}\n{"review": 3}\n{broken\n')
    status, out, err = command("similar", "so good", "--corpus", tmp_path / "a.jsonl")
    assert status == 1 and "very bad" in out
    assert "line 2: the text is not a string" in err and "line 3: not JSON" in err


@pytest.mark.parametrize(
    ("phrase", "content", "cause"),
    [
        ("bad", "so good", "two or more words"),
        ("", "so good", "two or more words"),
        ("(so good", "so good", "does not close"),
        ("so) good", "so good", "did not open"),
        ("so good", "\n \n", "has no texts"),
    ],
)
def test_mistakes(tmp_path, command, phrase, content, cause):
    (tmp_path / "a.txt").write_text(content)
    status, _, err = command("similar", phrase, "--corpus", tmp_path / "a.txt")
    assert status == 1 and cause in err


def test_a_papers_model_gets_trees(nlp, tmp_path, corpus, command, paper_model):
    options = "--model", paper_model("adamc-rnn"), "--top", 50
    assert "very bad" in command("similar", "so good", "--corpus", corpus, *options)[1]
    doc = doc_from_brackets(
        nlp.vocab, "(2 (2 (2 was) (2 very)) (2 bad))", spans_key="gold_brackets"
    )
    DocBin(docs=[doc]).to_disk(tmp_path / "gold.spacy")
    out = command("similar", "so good", "--corpus", tmp_path / "gold.spacy", *options)[1]
    assert "(was very) bad" in out


def test_a_model_with_no_pool(corpus, command, paper_model):
    status, _, err = command(
        "similar", "so good", "--corpus", corpus, "--model", paper_model("rnn")
    )
    assert status == 1 and "no pool" in err
