"""The heads for targets and aspects, on a small model and so for any bundled weights."""

import copy
import math

import numpy as np
import pytest
import spacy
import torch
from conftest import ROOT, make_nlp
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab
from torch.nn.functional import hardtanh
from toy_targets import SAMPLES, TEXT, examples, trained

from spacy_adacomp import to_dict
from spacy_adacomp.nn.attention import sentence_nodes, shared_sizes
from spacy_adacomp.nn.batch import Batch, SentenceInput
from spacy_adacomp.results import doc_scores
from spacy_adacomp.results.targets import decode_aspects

EXPECTED = [("tea", "positive", "very good"), ("side salad", "negative", "poor")]
WORDS = [
    "the",
    "tea",
    "side",
    "salad",
    "is",
    "very",
    "good",
    "poor",
    "here",
    "and",
    ".",
    "<b>",
    "\n",
]


@pytest.fixture(scope="module")
def toy(request):
    return trained(request.param) if hasattr(request, "param") else trained()


def found(doc):
    return [(span.text, span._.target_label, str(span._.opinion)) for span in doc._.aspects]


@pytest.mark.parametrize("toy", ["TargetHead", "AttentionTargetHead"], indirect=True)
def test_the_heads_learn_and_are_saved_and_scored(toy, tmp_path):
    toy.to_disk(tmp_path)
    for nlp in toy, spacy.load(tmp_path):
        assert found(nlp(TEXT)) == EXPECTED
        scores = nlp.evaluate(examples(nlp))
        assert scores["target_acc"] == scores["aspect_f"] == 1


def test_the_scores_can_fall(toy):
    wrong = copy.deepcopy(SAMPLES[0])
    first, second = wrong.targets
    wrong.targets = [first._replace(label=second.label), second._replace(start=second.end - 5)]
    scores = toy.evaluate(examples(toy, [wrong]))
    assert scores["target_acc"] == scores["aspect_f"] == 0.5


def test_the_span_group_has_the_aspects_and_outlasts_a_plain_docbin(toy):
    doc = toy(toy(TEXT))
    scores = [span._.target_sentiment for span in doc._.aspects]
    (doc,) = DocBin(docs=[doc]).get_docs(Vocab())
    assert [(span.text, span.label_) for span in doc.spans["aspects"]] == [e[:2] for e in EXPECTED]
    assert list(doc.spans["aspects"].attrs["target_sentiment"]) == pytest.approx(scores)
    assert doc._.aspects is doc[1]._.target_label is None


def test_a_users_own_group_of_aspects_stays(toy):
    doc = toy.make_doc(TEXT)
    doc.spans["aspects"] = [Span(doc, 0, 1, "MINE")]
    assert [span.label_ for span in toy(doc).spans["aspects"]] == ["MINE"]
    assert found(doc) == EXPECTED


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=20), st.data())
def test_any_span_of_a_stored_doc_has_scores_that_agree(toy, words, data):
    text = " ".join(words)
    batched, _ = toy.pipe([text, TEXT * 3])
    doc = Doc(Vocab()).from_bytes(toy(text).to_bytes())
    start = data.draw(st.integers(0, len(doc) - 1))
    end = data.draw(st.integers(start + 1, len(doc)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(doc_scores, "COMPOSERS", {})
        span = doc[start:end]
        score, opinion = span._.target_sentiment, span._.opinion
        sign = {"negative": -1, "neutral": 0, "positive": 1}[span._.target_label]
        assert -1 <= score <= 1 and score * sign >= 0
        assert opinion is None or opinion._.sentiment * sign > 0
    assert batched[start:end]._.target_sentiment == pytest.approx(score, abs=1e-4)
    assert doc[start]._.target_sentiment == doc[start : start + 1]._.target_sentiment
    edges = [edge for aspect in doc._.aspects for edge in (aspect.start, aspect.end)]
    assert edges == sorted(edges)


def test_a_text_with_no_words_has_no_aspects(toy):
    for doc in toy.pipe(["", "<br>"]):
        assert doc._.aspects == to_dict(doc)["aspects"] == list(doc.spans["aspects"]) == []
        assert (doc[:]._.target_sentiment, doc[:]._.target_label) == (0, "neutral")


def test_joining_and_merging_keep_the_aspects(toy):
    doc = Doc.from_docs([toy(TEXT), toy(TEXT)])
    assert found(doc) == EXPECTED * 2
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:9])  # both aspects of the first sentence
    assert [span.text for span in doc._.aspects] == [doc[1].text, "tea", "side salad"]


def test_format_1_has_none_for_what_it_lacks():
    folder = ROOT / "tests/fixtures/format-1"
    stored, *_ = DocBin().from_disk(folder / "docs.spacy").get_docs(Vocab())
    for doc in stored, spacy.load(folder / "pipeline")(stored.text):
        assert doc._.aspects is doc[0]._.target_sentiment is doc[:2]._.target_label is None
        assert to_dict(doc)["aspects"] is None and "aspects" not in doc.spans


def test_a_prefix(toy):
    nlp = make_nlp(model=toy.get_pipe_config("adacomp")["model"], prefix="toy_")
    nlp.get_pipe("adacomp").from_bytes(toy.get_pipe("adacomp").to_bytes())
    doc = nlp(TEXT)
    assert [span._.toy_target_label for span in doc._.toy_aspects] == ["positive", "negative"]
    assert len(doc.spans["toy_aspects"]) == 2 and doc._.aspects is None


@pytest.mark.parametrize("key", ["gold_targets", "gold_aspects"])
def test_a_wrong_gold_label_is_named(toy, key):
    (example,) = examples(toy, SAMPLES[:1])
    example.reference.spans[key] = [Span(example.reference, 1, 2, "tasty")]
    with pytest.raises(ValueError, match=f"{key}.*'tasty'"):
        toy.update([example])


def test_neighbouring_aspects_are_told_apart():
    probs = np.array([[0.9, 0], [0.1, 0.8], [0.7, 0.2], [0.2, 0.2], [0.2, 0.4]])
    assert decode_aspects(probs) == [(0, 2), (2, 3), (4, 5)]


@given(st.lists(st.lists(st.sampled_from(WORDS[:9]), min_size=1, max_size=12), min_size=1))
def test_shared_sizes_are_those_of_the_smallest_phrase_with_both_words(toy, sentences):
    inputs = [SentenceInput(words, roots=[(0, len(words))]) for words in sentences]
    batch = Batch.of(inputs)
    forest = toy.get_pipe("adacomp").model.predict(batch).forest
    sizes = shared_sizes(batch, forest, sentence_nodes(batch, forest))
    for number, (offset, length) in enumerate(zip(batch.offsets, batch.lengths, strict=True)):
        for i, j in np.ndindex(length, length):
            low, high = offset + min(i, j), offset + max(i, j)
            smallest = min(end - start for start, end in forest.spans if start <= low <= high < end)
            assert sizes[number, i, j] == math.ceil(math.log2(smallest))


@given(st.lists(st.lists(st.sampled_from(WORDS[:9]), min_size=1, max_size=12), min_size=1))
@torch.no_grad()
def test_the_descent_equals_a_recursion_over_each_sentences_tree(toy, sentences):
    pipe = toy.get_pipe("adacomp")
    inputs = [SentenceInput(words, roots=[(0, len(words)), (0, 1)]) for words in sentences]
    output = pipe.model.predict(batch := Batch.of(inputs))
    forest, hidden = output.forest, output.hidden
    descent = pipe.state.shim.network.heads["targets"].reader

    def leaves(node, state):
        if node < forest.n_leaves:
            yield state
            return
        children = forest.children[node - forest.n_leaves].tolist()
        sides = hardtanh(descent.sides(hidden[children].flatten())).chunk(2)
        for child, side in zip(children, sides, strict=True):
            both = torch.cat([state, side])
            gate, update = descent.gate(both).sigmoid(), hardtanh(descent.pool(both[None])[0])
            yield from leaves(child, gate * state + (1 - gate) * update)

    roots = forest.roots[::2].tolist()
    states = [leaf for root in roots for leaf in leaves(root, hardtanh(descent.root(hidden[root])))]
    expected = descent.result(torch.cat([torch.stack(states), output.words], dim=1))
    found = descent(batch, forest, output.words, hidden)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)
