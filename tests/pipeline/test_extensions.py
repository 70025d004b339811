import gc
import json
import subprocess
import sys

import pytest
from conftest import make_nlp
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_adacomp import to_dict
from spacy_adacomp.results import doc_scores
from spacy_adacomp.sentiment_scale import choose_label
from spacy_adacomp.training.corpus.samples import Sample

TEXT = "The plot is not bad at all, but the ending drags."
LABELS = ["very negative", "negative", "neutral", "positive", "very positive"]


def test_scores_agree_with_each_other(nlp):
    doc = nlp(TEXT)
    for item in doc, doc[3:5], doc[4]:
        probs = item._.sentiment_probs
        assert list(probs) == LABELS
        assert sum(probs.values()) == pytest.approx(1)
        assert item._.sentiment_label == LABELS[choose_label(list(probs.values()), range(5))]
        expected = sum(p * (i - 2) / 2 for i, p in enumerate(probs.values()))
        assert item._.sentiment == pytest.approx(expected, abs=1e-6)
    assert doc._.sentiment == doc[:]._.sentiment
    assert doc._.compositionality == doc[:]._.compositionality
    assert doc[4]._.sentiment == doc[4:5]._.sentiment < 0


def test_polarity(nlp):
    assert nlp("A wonderful, moving film.")._.sentiment > 0.5
    assert nlp("A dull and stupid mess.")._.sentiment < -0.5
    assert nlp("The train leaves at noon.")._.sentiment_label == "neutral"
    assert nlp("The train leaves at noon.")._.compositionality > 0.9


def test_the_tree(nlp):
    doc = nlp(TEXT)
    nodes = doc._.phrase_nodes
    assert len(nodes) == len(doc) - 1
    assert nodes[0] == doc[:] and nodes[0]._.phrase_parent is None
    for index, node in enumerate(nodes):
        left, right = node._.phrase_children
        assert (left.start, left.end, right.end) == (node.start, right.start, node.end)
        assert left._.phrase_parent == right._.phrase_parent == node
        assert node._.is_phrase and left._.is_phrase
        assert index == 0 or node._.phrase_parent in nodes[:index]
        assert sum(node._.composition_weights) == pytest.approx(1, abs=1e-5)
        assert node._.phrase_nodes == [
            n for n in nodes if node.start <= n.start < n.end <= node.end
        ]
    word = doc[0:1]
    assert (word._.phrase_children, word._.composition_weights) == ((), None)
    assert (word._.idiomaticity, word._.compositionality) == (0, 1)
    assert nodes[0]._.phrase_label is None and nodes[0]._.phrase_vector is None


def off_tree(doc):
    return next(span for i in range(len(doc) - 2) if not (span := doc[i : i + 3])._.is_phrase)


def test_a_span_off_the_tree_is_composed(nlp):
    doc = nlp("The food is not good")
    assert doc[3:5]._.sentiment < 0 < doc[4]._.sentiment
    span = off_tree(doc)
    assert span._.phrase_children is None and span._.phrase_parent is None
    assert len(span._.composition_weights) > 1
    assert 0 <= span._.idiomaticity <= 1


def test_stored_spans_need_no_model(monkeypatch):
    nlp = make_nlp(score_spans=["ents", "mine"])
    doc = nlp(TEXT + " We left.")
    start = off_tree(doc).start
    spans = [doc[start : start + 3], doc[10:14], doc[1:8], doc[7:9]]
    expected = [span._.sentiment for span in spans]
    doc.ents, doc.spans["mine"] = [Span(doc, start, start + 3, "THING")], spans[1:3]
    nlp(doc)
    nlp.get_pipe("adacomp").score_spans(spans[3:])
    monkeypatch.setattr(doc_scores, "COMPOSERS", {})
    assert [span._.sentiment for span in spans] == pytest.approx(expected, abs=1e-4)
    with pytest.raises(ValueError, match=r"is not loaded.*score_spans"):
        _ = doc[1:10]._.sentiment


def test_neutral_filler_does_not_wash_out_an_opinion(nlp):
    opinion = "The food was absolutely terrible."
    filler = " We went there on Tuesday. It is on Main Street." * 5
    assert nlp(opinion + filler)._.sentiment < 0.8 * nlp(opinion)._.sentiment < 0


def test_compositionality_is_the_share_of_literal_words(nlp):
    doc = nlp("After the second delay he finally threw in the towel.")
    (idiom,) = doc._.idioms
    assert idiom._.compositionality <= 1 - idiom._.idiomaticity + 1e-6
    lowest = [
        min(1 - p._.idiomaticity for p in doc._.phrase_nodes if p.start <= i < p.end)
        for i in range(len(doc))
    ]
    assert doc._.compositionality == pytest.approx(sum(lowest) / len(doc))


def test_sentences_are_those_that_were_scored(nlp):
    texts = ["The soup was cold.", "We left early!"]
    doc = nlp("  " + "\n\n".join(texts) + "\n")
    assert not doc.has_annotation("SENT_START")
    for copy in doc, Doc(Vocab()).from_bytes(doc.to_bytes()):
        assert [sentence.text for sentence in copy._.sentences] == texts
    given = nlp(Doc(nlp.vocab, ["Good", "soup", "bad", "wine"], sent_starts=[1, 0, 1, 0]))
    assert given._.sentences == list(given.sents)
    assert nlp(" ")._.sentences == [] and nlp.make_doc(TEXT)._.sentences is None


def test_unseen_docs_give_none(nlp):
    doc = nlp.make_doc(TEXT)
    assert doc._.sentiment is doc[0]._.sentiment_label is doc._.compositionality is None
    assert doc._.phrase_nodes is doc._.idioms is doc[:2]._.is_phrase is None
    with pytest.raises(ValueError, match="no adacomp scores"):
        to_dict(doc)


@pytest.mark.parametrize("text", ["", " ", "\n\n", "\u200b", "<br/>"])
def test_no_words_is_neutral_and_literal(nlp, text):
    doc = nlp(text)
    assert (doc._.sentiment, doc._.sentiment_label, doc._.compositionality) == (0, "neutral", 1)
    assert doc._.phrase_nodes == doc._.idioms == to_dict(doc)["sentences"] == []


def test_whitespace_is_never_a_leaf(nlp):
    doc = nlp("  The plot is\nnot bad  at all, but the ending drags.\n")
    assert doc._.sentiment == pytest.approx(nlp(TEXT)._.sentiment, abs=1e-5)
    assert not any(p[0].is_space or p[-1].is_space for p in doc._.phrase_nodes)
    assert not doc[:1]._.is_phrase


def test_assigning_raises(nlp):
    doc = nlp(TEXT)
    for item in doc, doc[:2], doc[0]:
        with pytest.raises(AttributeError, match="cannot be set"):
            item._.sentiment = 1


def test_tokens_tags_and_entities_are_left_alone(nlp):
    doc = Doc(nlp.vocab, ["Ann", "left", ".", "Go"], tags=list("NV.V"), ents=["B-P", "O", "O", "O"])
    before = doc.to_json()
    after = nlp(doc).to_json()
    assert after.pop("spans") == {"idioms": [], "expressions": [], "aspects": []}
    assert after == before


def test_prefix_and_label_values(nlp):
    stars = dict(zip(LABELS, range(1, 6), strict=True))
    other = make_nlp(prefix="ada_", label_values=stars, store_vectors=True)
    doc = other(nlp("It was the last straw."))
    assert doc._.ada_sentiment == pytest.approx(3 + 2 * doc._.sentiment, abs=1e-4)
    keys = ["idioms", "expressions", "aspects"]
    assert list(doc.spans) == keys + [f"ada_{key}" for key in keys]
    assert doc[:]._.ada_phrase_vector.shape == (96,)
    assert to_dict(doc, prefix="ada_")["sentiment"] == doc._.ada_sentiment


def test_a_scale_of_stars_changes_the_numbers_alone(nlp):
    stars = make_nlp(label_values=dict(zip(LABELS, range(1, 6), strict=True)))
    for text in "", "The food was terrible. We went on Tuesday. The wine was fine.":
        assert stars(text)._.sentiment == pytest.approx(3 + 2 * nlp(text)._.sentiment, abs=1e-4)
    stars.get_pipe("adacomp").add_idioms([{"idiom": "boil it", "sentiment": 0.9, "always": True}])
    assert stars("We boil it.")._.idioms[0]._.sentiment == pytest.approx(4.8)
    wrong = Sample("A wonderful film.").label("negative").to_doc(stars)
    assert stars.evaluate([Example(stars.make_doc(wrong.text), wrong)])["sentiment_binary_acc"] == 0


def test_spans_are_added_to_records_that_have_vectors(nlp):
    doc = make_nlp(store_vectors=True)(TEXT)
    nlp.get_pipe("adacomp").score_spans([off_tree(doc)])
    assert off_tree(doc)._.phrase_vector.shape == doc[:]._.phrase_vector.shape


def test_a_name_in_use_is_an_error_at_add_pipe_only():
    code = """
import spacy
nlp = spacy.blank("en")
spacy.tokens.Doc.set_extension("sentiment", default=7)  # installing us takes no name
import spacy_adacomp
try:
    nlp.add_pipe("adacomp")
except ValueError as error:
    print(error)
nlp.add_pipe("adacomp", config={"prefix": "a_"})
assert nlp("Good.")._.sentiment == 7 and nlp("Good.")._.a_sentiment > 0
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "Doc._.sentiment" in result.stdout and "`prefix`" in result.stdout


@pytest.mark.parametrize(
    "config",
    [
        {"prefix": "a b"},
        {"idiom_threshold": 2.0},
        {"spans_key": ""},
        {"loss_weights": {"x": 1.0}},
        {"label_values": {"good": 1.0}},
        {"parser": "benepar"},
        {"score_spans": ["idioms"]},
        {"idioms_file": "no such file"},
    ],
)
def test_a_wrong_setting_is_named(config):
    with pytest.raises(ValueError, match=f"`{next(iter(config))}` must be"):
        make_nlp(**config)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"score_spans": "ents"}, "score_spans.*list"),
        ({"idiom_threshold": "high"}, "idiom_threshold.*(float|number)"),
        ({"treshold": 0.5}, "treshold"),
        ({"model": {"encoder": {"embedding": {"word_dropout": 3.0}}}}, "word_dropout.*0 to 1"),
        ({"model": {"switch": {"memory": {"forgetting": -1.0}}}}, "forgetting.*0 to 1"),
    ],
)
def test_a_wrong_type_key_or_part_is_named(config, message):
    with pytest.raises(ValueError, match=message):
        make_nlp(**config)


def test_to_dict(nlp):
    text = "I liked it.  Then it all went to the dogs."
    result = json.loads(json.dumps(to_dict(nlp(text))))
    lists = ["sentences", "idioms", "expressions", "aspects"]
    assert list(result) == ["text", "sentiment", "label", *lists]
    assert [text[s["start"] : s["end"]] for s in result["sentences"]] == text.split("  ")
    (idiom,) = result["idioms"]
    assert text[idiom["start"] : idiom["end"]] == idiom["text"] == "went to the dogs"
    assert idiom["id"] == "go to the dogs"


def test_one_failing_doc_spares_its_batch():
    nlp, failed = make_nlp(score_spans=["noun_chunks"]), []
    nlp.set_error_handler(lambda name, pipe, docs, error: failed.extend(docs))
    parsed = [Doc(nlp.vocab, ["Go", "on"], heads=[0, 0], deps=["ROOT", "prt"]) for _ in range(2)]
    docs = list(nlp.pipe([parsed[0], nlp.make_doc("No parse"), parsed[1]]))
    assert docs == parsed and all(doc._.sentiment is not None for doc in docs)
    assert [doc.text for doc in failed] == ["No parse"]


def test_a_failure_of_the_batch_alone_is_reported(monkeypatch):
    nlp, reported = make_nlp(), []
    pipe = nlp.get_pipe("adacomp")
    predict = pipe.predict

    def predict_one(docs):
        if len(docs) > 1:
            raise MemoryError("no room")
        return predict(docs)

    monkeypatch.setattr(pipe, "predict", predict_one)
    with pytest.raises(MemoryError, match=r"(?s)no room.*batch of 2 Docs"):
        list(nlp.pipe(["Good.", "Bad."]))
    nlp.set_error_handler(lambda name, pipe, docs, error: reported.append((len(docs), str(error))))
    assert [doc._.sentiment > 0 for doc in nlp.pipe(["Good.", "Bad."])] == [True, False]
    assert reported == [(2, "no room")]


def test_reading_scores_does_not_keep_a_doc_alive(nlp):
    doc = nlp(TEXT)
    assert off_tree(doc)._.sentiment is not None
    gc.collect()
    before = len(doc_scores._CACHE)
    del doc
    gc.collect()
    assert len(doc_scores._CACHE) == before - 1
