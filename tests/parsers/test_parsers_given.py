"""Given trees, and bracket notation in and out."""

import nltk
import pytest
from conftest import make_nlp, table
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span

from spacy_adacomp.io.export import to_brackets
from spacy_adacomp.parsers.given import doc_from_brackets
from spacy_adacomp.trees.brackets import read_trees

GIVEN = {"@misc": "spacy_adacomp.GivenTrees.v1"}
PENN = """
( (S (NP-SBJ (DT The) (JJ old) (NN kettle))
     (VP (VBZ is) (RB n't) (ADJP (JJ easy) (S (NP (-NONE- *)) (VP (TO to) (VP (VB clean))))))
     (. .)) )
(ROOT (S (NP (PRP I)) (VP (VBP love) (NP (PRP it)))))
"""
#: Nothing that a parser would choose.
LEFT_BRANCHING = "(3 (2 (2 (2 (2 (2 It) (2 is)) (2 a)) (4 lovely)) (2 film)) (2 .))"


@pytest.fixture(scope="module")
def given_nlp():
    return make_nlp(parser=GIVEN)


def extents(text):
    return [[bracket[:2] for bracket in tree.brackets] for tree in read_trees(text)]


def test_reading_trees(nlp):
    doc = doc_from_brackets(nlp.vocab, "\ufeff" + PENN)
    assert [s.text for s in doc.sents] == ["The old kettle is n't easy to clean .", "I love it"]
    assert [span.label_ for span in doc.spans["brackets"]][:4] == ["", "S", "NP-SBJ", "DT"]
    escaped = doc_from_brackets(nlp.vocab, r"(2 (2 -LRB-) (2 (2 1\/2) (2 :-RRB-)))", spans_key="t")
    assert escaped.text == "( 1/2 :)" and len(escaped.spans["t"]) == 5


def test_bad_trees(nlp):
    with pytest.raises(ValueError, match=r"line 2: the tree that starts here lacks 1 '\)'"):
        doc_from_brackets(nlp.vocab, "(2 fine)\n(2 (2 not) (2 closed)")
    with pytest.raises(TypeError, match="got English and str"):
        doc_from_brackets(nlp, "(2 fine)")
    with pytest.raises(TypeError, match="got Vocab and Tree"):
        doc_from_brackets(nlp.vocab, nltk.Tree.fromstring("(2 fine)"))


def test_a_binary_tree_comes_back_as_it_was(given_nlp):
    doc = given_nlp(doc_from_brackets(given_nlp.vocab, LEFT_BRANCHING))
    assert extents(to_brackets(doc)) == extents(LEFT_BRANCHING)
    assert {node._.phrase_label for node in doc._.phrase_nodes} == {None}


def test_an_n_ary_tree_is_binarised_within_its_brackets(given_nlp):
    doc = given_nlp(doc_from_brackets(given_nlp.vocab, PENN))
    assert all(span._.is_phrase for span in doc.spans["brackets"])
    assert all(len(node._.phrase_children) == 2 for node in doc._.phrase_nodes)
    labels = {node.text: node._.phrase_label for node in doc._.phrase_nodes}
    assert {text: label for text, label in labels.items() if label} == {
        "The old kettle is n't easy to clean .": "S",
        "The old kettle": "NP-SBJ",
        "is n't easy to clean": "VP",
        "easy to clean": "ADJP",
        "to clean": "S",
        "I love it": "S",
        "love it": "VP",
    }
    assert len(labels) == 10
    assert [doc[i : i + 1]._.phrase_label for i in (2, 9)] == ["NN", "NP"]
    assert doc[2:4]._.phrase_label is None


@given(
    st.recursive(st.sampled_from(["a", "b", "c"]), lambda t: st.lists(t, min_size=1, max_size=4))
)
def test_any_tree_is_kept(given_nlp, tree):
    def write(node):
        return f"(X {node if isinstance(node, str) else ' '.join(map(write, node))})"

    (found,) = extents(to_brackets(given_nlp(doc_from_brackets(given_nlp.vocab, write(tree)))))
    assert set(extents(write(tree))[0]) <= set(found)


def test_a_stop_inside_a_tree_does_not_end_it(given_nlp):
    tree = "(S (X (X (X Dull) (X .)) (X Very)) (X dull))"
    assert extents(to_brackets(given_nlp(doc_from_brackets(given_nlp.vocab, tree)))) == extents(
        tree
    )


def test_a_bracket_cut_by_a_sentence_end_loses_its_category(given_nlp):
    doc = given_nlp.make_doc("It broke. We sent it back.")
    doc.spans["brackets"] = [Span(doc, 1, 5, "X"), Span(doc, 5, 7, "Y"), Span(doc, 2, 2, "Z")]
    given_nlp(doc)
    assert doc[1:3]._.is_phrase and doc[3:5]._.is_phrase
    assert [span._.phrase_label for span in (doc[1:3], doc[3:5], doc[5:7])] == [None, None, "Y"]


def test_a_doc_without_brackets(given_nlp, nlp):
    with pytest.raises(ValueError, match=r"doc.spans\['brackets'\].*doc_from_brackets"):
        given_nlp("No tree here.")
    doc = given_nlp.make_doc("An empty group leaves it all to the model.")
    doc.spans["brackets"] = []
    assert table(given_nlp(doc)) == table(nlp(doc.text))
    assert to_brackets(given_nlp(doc_from_brackets(nlp.vocab, " \n"))) == ""


def test_another_spans_key():
    nlp = make_nlp(parser=GIVEN | {"spans_key": "gold"}, prefix="g_")
    doc = nlp(doc_from_brackets(nlp.vocab, LEFT_BRANCHING, spans_key="gold"))
    assert extents(to_brackets(doc, prefix="g_")) == extents(LEFT_BRANCHING)


def test_docbin_and_processes(given_nlp):
    def make():
        return [doc_from_brackets(given_nlp.vocab, text) for text in (PENN, LEFT_BRANCHING)]

    expected = list(given_nlp.pipe(make()))
    docs = DocBin().from_bytes(DocBin(docs=make()).to_bytes()).get_docs(given_nlp.vocab)
    docs = given_nlp.pipe(docs, n_process=2, batch_size=1)
    stored = DocBin(docs=docs, store_user_data=True).to_bytes()
    docs = list(DocBin(store_user_data=True).from_bytes(stored).get_docs(given_nlp.vocab))
    assert [table(doc) for doc in docs] == [table(doc) for doc in expected]
    assert docs[0][:3]._.phrase_label == "NP-SBJ"


def test_nltk_reads_what_is_written(nlp):
    doc = nlp("A (very) dull film :)\n\nStill, the music is wonderful.")
    trees = [nltk.Tree.fromstring(line) for line in to_brackets(doc).split("\n")]
    assert trees[0].leaves() == ["A", "-LRB-", "very", "-RRB-", "dull", "film", ":-RRB-"]
    classes = nlp.get_pipe("adacomp").labels
    nodes = [node for tree in trees for node in tree.subtrees() if len(node) == 2]
    assert [classes[int(node.label())] for node in nodes] == [
        node._.sentiment_label for node in doc._.phrase_nodes
    ]
    again = doc_from_brackets(nlp.vocab, to_brackets(doc))
    assert [t.text for t in again] == [t.text for t in doc if not t.is_space]


def test_awkward_tokens_are_one_leaf_each(nlp):
    doc = nlp(Doc(nlp.vocab, words=["New York", "C:\\", "8\u00a01/2", "\u200b", "f(x)"]))
    leaves = ["New_York", "C:\\", "8_1/2", "f-LRB-x-RRB-"]
    assert nltk.Tree.fromstring(to_brackets(doc)).leaves() == leaves
    assert next(read_trees(to_brackets(doc))).words == leaves


def test_classes_are_numbered_by_value(nlp):
    labels = nlp.get_pipe("adacomp").labels
    backwards = make_nlp(label_values={label: -float(i) for i, label in enumerate(labels)})
    number = labels.index(nlp("wonderful")._.sentiment_label)
    assert to_brackets(nlp("wonderful")) == f"({number} wonderful)"
    assert to_brackets(backwards("wonderful")) == f"({4 - number} wonderful)"


def test_writing_needs_an_annotated_doc(nlp):
    with pytest.raises(ValueError, match="no adacomp scores"):
        to_brackets(nlp.make_doc("Not yet."))
    with pytest.raises(TypeError, match="Expected a Doc, but got Span"):
        to_brackets(nlp("Only a part.")[:2])
