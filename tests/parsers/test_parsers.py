"""The dependency parser, users' own parsers, and what holds under every parser."""

from itertools import combinations

import pytest
import spacy
from conftest import make_nlp, table
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

from spacy_adacomp import Parser
from spacy_adacomp.parsers.dependency import DependencyParser
from spacy_adacomp.parsers.given import doc_from_brackets

DEPENDENCY = {"@misc": "spacy_adacomp.DependencyParser.v1"}
GIVEN = {"@misc": "spacy_adacomp.GivenTrees.v1"}
REVIEW = "The old kettle in our kitchen boils the water in a minute.\n\nI love it."
OCEAN = [{"idiom": "boil the ocean", "always": True}]


@pytest.fixture(scope="module")
def english():
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    nlp.add_pipe("adacomp", config={"parser": DEPENDENCY})
    return nlp


def parsed(vocab, rows):
    """A Doc from `word/POS/dep/head` for each token."""
    words, pos, deps, heads = zip(*(row.split("/") for row in rows.split()), strict=True)
    return Doc(vocab, words=list(words), pos=pos, deps=deps, heads=[int(head) for head in heads])


def brackets(doc):
    (spans,) = DependencyParser()([doc[:]])
    return {(span.text, span.label_) for span in spans}


def test_a_real_pipeline(english):
    doc = english(REVIEW)
    labels = {node.text: node._.phrase_label for node in doc._.phrase_nodes}
    assert labels.items() >= {
        ("The old kettle in our kitchen boils the water in a minute.", "S"),
        ("The old kettle in our kitchen", "NP"),
        ("The old kettle", "NP"),
        ("in our kitchen", "PP"),
        ("boils the water in a minute", "VP"),
        ("I love it.", "S"),
    }
    assert all(len(node._.phrase_children) == 2 for node in doc._.phrase_nodes)
    assert english("")._.sentiment == 0


def test_the_rules(nlp):
    doc = parsed(
        nlp.vocab,
        "It/PRON/nsubj/1 makes/VERB/ROOT/1 green/ADJ/amod/3 tea/NOUN/compound/4 bags/NOUN/dobj/1 "
        "very/ADV/advmod/6 fast/ADV/advmod/1 if/SCONJ/mark/9 you/PRON/nsubj/9 ask/VERB/advcl/1 "
        "./PUNCT/punct/1",
    )
    assert brackets(doc) == {
        (doc[:].text, "S"),
        ("It", "NP"),
        ("makes green tea bags", ""),
        ("makes green tea bags very fast", ""),
        ("makes green tea bags very fast if you ask", "VP"),
        ("green tea bags", "NP"),
        ("very fast", "ADVP"),
        ("if you ask", "SBAR"),
        ("you", "NP"),
    }


def test_a_non_projective_parse(nlp):
    doc = parsed(
        nlp.vocab,
        "A/DET/det/1 crack/NOUN/nsubj/2 appeared/VERB/ROOT/2 today/NOUN/npadvmod/2 "
        "in/ADP/prep/1 the/DET/det/6 lid/NOUN/pobj/4",
    )
    expected = {
        (doc[:].text, "S"),
        ("A crack", "NP"),
        ("appeared today", "VP"),
        ("in the lid", "PP"),
        ("the lid", "NP"),
    }
    assert brackets(doc) == expected
    nodes = make_nlp(parser=DEPENDENCY)(doc)._.phrase_nodes
    assert {(node.text, node._.phrase_label) for node in nodes} > expected


@given(st.data(), st.integers(2, 12))
def test_brackets_never_cross_whatever_the_heads(nlp, data, n):
    order = data.draw(st.permutations(range(n)))
    heads = {word: data.draw(st.sampled_from(order[: at or 1])) for at, word in enumerate(order)}
    roles = st.sampled_from(["VERB/xcomp", "NOUN/dobj", "ADP/prep", "VERB/relcl", "NOUN/conj"])
    doc = parsed(nlp.vocab, " ".join(f"w/{data.draw(roles)}/{heads[i]}" for i in range(n)))
    (spans,) = DependencyParser()([doc[:]])
    for a, b in combinations(sorted((span.start, span.end) for span in spans), 2):
        assert not a[0] < b[0] < a[1] < b[1]


def test_a_sentence_too_long_for_one_tree(nlp):
    rows = " ".join(f"of/ADP/prep/{max(i - 1, 0)}" for i in range(200))
    doc = make_nlp(parser=DEPENDENCY)(parsed(nlp.vocab, rows))
    assert doc[100:128]._.is_phrase and doc[150:]._.is_phrase


def test_no_parse_is_a_clear_error():
    nlp = make_nlp(parser=DEPENDENCY)
    with pytest.raises(ValueError, match=r"needs a dependency parse, but 'No parse\.' has none"):
        list(nlp.pipe(["No parse."]))
    reference = nlp.make_doc("Not in training either.")
    reference.spans["gold_sentiment"] = [Span(reference, 0, 5, "negative")]
    with pytest.raises(ValueError, match="annotating_components"):
        nlp.update([Example(nlp.make_doc(reference.text), reference)])


def test_training_on_the_parsers_trees(english):
    nlp = spacy.blank("en", vocab=english.vocab)
    for name in "tok2vec", "parser":
        nlp.add_pipe(name, source=english)
    nlp.add_pipe("adacomp", config={"parser": DEPENDENCY})
    reference = nlp.make_doc("The kettle is in the kitchen.")
    reference.spans["gold_sentiment"] = [Span(reference, 0, 7, "very negative")]
    before, frozen = nlp(reference.text)._.sentiment, ["tok2vec", "parser"]
    for _ in range(3):
        example = Example(nlp.make_doc(reference.text), reference)
        nlp.update([example], exclude=frozen, annotates=frozen)
    assert nlp(reference.text)._.sentiment < before


def test_processes_docbin_and_saving(english, tmp_path):
    texts = [REVIEW, "", "Fine."]
    stored = DocBin(docs=english.pipe(texts, n_process=2, batch_size=1), store_user_data=True)
    docs = list(stored.from_bytes(stored.to_bytes()).get_docs(english.vocab))
    english.to_disk(tmp_path)
    assert [table(doc) for doc in docs] == [table(d) for d in spacy.load(tmp_path).pipe(texts)]
    assert docs[0][:3]._.phrase_label == "NP"
    assert Doc.from_docs(docs[::-1])[2:5]._.phrase_label == "NP"


class Pairs:
    """A user's parser, which brackets the tokens two by two."""

    force_idioms = False

    def __init__(self):
        self.n_sentences = 0

    def __call__(self, sentences):
        for s in sentences:
            self.n_sentences += 1
            yield (Span(s.doc, i, i + 2, "PAIR") for i in range(s.start, s.end - 1, 2))


spacy.registry.misc.register("tests.Pairs.v1", func=Pairs)


def test_a_users_parser():
    assert isinstance(Pairs(), Parser)
    doc = make_nlp(parser={"@misc": "tests.Pairs.v1"})("It is a very good kettle. We like it")
    pairs = [node.text for node in doc._.phrase_nodes if node._.phrase_label == "PAIR"]
    assert pairs == ["It is", "a very", "good kettle", "We like"]


@pytest.mark.parametrize(
    ("parse", "message"),
    [
        (lambda sentences: [], "a list of Spans for each sentence, but it returned 0 for 1"),
        (lambda sentences: [[(0, 2)]], r"returned the tuple \(0, 2\)"),
        (lambda sentences: sentences, "returned the Token"),
        (lambda sentences: [[sentences[0].as_doc()[:2]]], "each sentence's own Doc"),
    ],
)
def test_a_parser_that_breaks_the_protocol(parse, message):
    spacy.registry.misc.register("tests.Broken.v1", func=lambda: parse)
    with pytest.raises(ValueError, match="a callable with a `force_idioms` attribute"):
        make_nlp(parser={"@misc": "tests.Broken.v1"})
    parse.force_idioms = False
    with pytest.raises(ValueError, match=message):
        make_nlp(parser={"@misc": "tests.Broken.v1"})("A fine kettle")


def across_the_idiom(vocab):
    """A Doc in which every parser has a bracket that cuts "boil the ocean"."""
    rows = "They/PRON/nsubj/1 boil/VERB/ROOT/1 the/DET/dep/1 ocean/NOUN/dobj/1 daily/ADV/advmod/3"
    doc = parsed(vocab, rows)
    doc.spans["brackets"] = [doc[3:]]
    return doc


@pytest.mark.parametrize("setting", [None, False, True])
@pytest.mark.parametrize(
    ("parser", "default"),
    [(DEPENDENCY, True), (GIVEN, False), ({"@misc": "tests.Pairs.v1"}, False)],
)
def test_an_idiom_is_always_reported_and_rebrackets_when_forced(parser, default, setting):
    nlp = make_nlp(parser=parser, force_idioms=setting)
    nlp.get_pipe("adacomp").add_idioms(OCEAN)
    doc = nlp(across_the_idiom(nlp.vocab))
    forced = default if setting is None else setting
    assert doc._.idioms[0].text == "boil the ocean" and doc._.idioms[0]._.idiomaticity == 1
    assert doc[1:4]._.is_phrase == forced
    assert (doc[3:]._.is_phrase or doc[:2]._.is_phrase) != forced


@pytest.mark.parametrize("config", [{"parser": GIVEN}, {"force_idioms": False}])
def test_an_idiom_that_breaks_no_bracket_is_a_node_unforced(config):
    nlp = make_nlp(**config)
    nlp.get_pipe("adacomp").add_idioms([{"idiom": "of the", "always": True}])
    doc = nlp(doc_from_brackets(nlp.vocab, "(S It (VP is one of the best))"))
    assert doc[3:5]._.is_phrase and doc[3:5]._.phrase_label is None


def test_a_span_scored_later_needs_no_parser():
    nlp = make_nlp(parser={"@misc": "tests.Pairs.v1"}, score_spans=["wanted"])
    text = "It is not a very good kettle at all"
    early = nlp.make_doc(text)
    early.spans["wanted"] = [early[1:7]]
    early, late = nlp.pipe([early, text])
    assert not late[1:7]._.is_phrase
    assert late[1:7]._.sentiment == pytest.approx(early[1:7]._.sentiment, abs=1e-5)
    assert nlp.get_pipe("adacomp").settings.parser.n_sentences == 2


@pytest.mark.parametrize("forced", [False, True])
def test_a_span_scored_later_ignores_the_parser_of_the_pipeline_that_scores_it(forced):
    nlp = make_nlp(parser=GIVEN, force_idioms=forced, score_spans=["wanted"])
    other = make_nlp(parser=DEPENDENCY, force_idioms=not forced)
    for pipeline in nlp, other:
        pipeline.get_pipe("adacomp").add_idioms(OCEAN)
    early = doc_from_brackets(nlp.vocab, "(S So (A they boil the) ocean (B daily now))")
    late = early.copy()
    early.spans["wanted"] = [early[1:6]]
    early, late = nlp.pipe([early, late])
    late.spans.clear()
    other.get_pipe("adacomp").score_spans([late[1:6]])
    assert late[1:6]._.sentiment == pytest.approx(early[1:6]._.sentiment, abs=1e-5)
