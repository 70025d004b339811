import sys
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import make_nlp
from hypothesis import given
from hypothesis import strategies as st
from markup import Page
from scored import GIVEN, plain_nlp, scored
from spacy import displacy
from spacy.tokens import Doc, DocBin

from spacy_adacomp import doc_from_brackets, render
from spacy_adacomp.display import scale
from spacy_adacomp.display.drawing import Drawing
from spacy_adacomp.display.nodes import read_passage
from spacy_adacomp.display.shading import cut_runs
from spacy_adacomp.display.wording import one_line, printable

TEXT = "The plot is not bad, but they boil the ocean. We left."
STYLES = pytest.mark.parametrize("style", ["tree", "text"])


def with_idiom(**config):
    nlp = make_nlp(model={"heads": None}, **config)  # test_aspect_output.py has their table
    nlp.get_pipe("adacomp").add_idioms([{"idiom": "boil the ocean", "id": "x<1>", "always": True}])
    return nlp


@pytest.fixture(scope="module")
def house():
    return with_idiom()


@pytest.fixture(scope="module")
def trees():
    return with_idiom(parser=GIVEN)


def number(text):
    return float(text.replace("−", "-"))


def test_the_tree_shows_what_the_extensions_say(house):
    doc = house(TEXT)
    page = Page(render(doc))
    assert len(page["svg"]) == 2 and page["ada-word"] == [token.text for token in doc]
    spans = sorted(
        [*doc._.phrase_nodes, *(doc[t.i : t.i + 1] for t in doc)], key=lambda s: (s.start, -s.end)
    )
    (idiom,) = doc._.expressions
    listed = [idiom.text, idiom._.meaning]  # under the first sentence
    first = [span.text for span in spans if span.start < doc._.sentences[0].end]
    assert page["bdi"] == first + listed + [span.text for span in spans[len(first) :]]
    for span, mark, card in zip(spans, page["ada-node"], page["ada-card"], strict=True):
        assert number(mark) == pytest.approx(span._.sentiment, abs=0.0051)
        assert f"compositionality{span._.compositionality:.2f}" in card
        assert all(f"{k}{100 * p:.0f}%" in card for k, p in span._.sentiment_probs.items())
        assert "".join(f"{weight:.2f}" for weight in span._.composition_weights or ()) in card
    assert len(page["ada-mixture"]) == len(doc._.phrase_nodes)
    assert page["ada-name"] == ["x<1>"] and len(page["ada-whole"]) == 1


@STYLES
def test_a_fragment_and_a_page(house, style):
    fragment, page = (render(house(TEXT), style, page=page) for page in (False, True))
    assert fragment in page and page.startswith("<!DOCTYPE html>")
    assert not Page(fragment).tags & {"html", "script"}
    assert all(label in Page(fragment)["ada-legend"][0] for label in house("")._.sentiment_probs)


def test_a_span_across_sentences_and_off_the_tree(trees):
    doc = trees(doc_from_brackets(trees.vocab, "(S (A it is) (B not good)) (S we left)"))
    markup = render(doc[1:5])
    page = Page(markup)
    assert page["figcaption"] == ["is not good", "we"]
    assert number(page["ada-node"][0]) == pytest.approx(doc[1:4]._.sentiment, abs=0.0051)
    assert "stroke-dasharray" in markup and "stroke-dasharray" not in render(doc[2:4])
    assert "categoryB" in page["ada-card"][2]
    assert Page(render(doc[1:5], "text"))["ada-text"] == ["is not good we"]


def test_an_idiom_that_crosses_the_tree(trees):
    doc = trees(doc_from_brackets(trees.vocab, "(S (A they boil) (B the ocean))"))
    page = Page(render(doc))
    assert page["ada-name"] == ["x<1>"] and not page["ada-whole"]
    assert page["bdi"][-3:] == ["boil the ocean", "boil the ocean", doc._.idioms[0]._.meaning]
    assert Page(render(doc, "text"))["ada-idiom"] == ["idiom", "boil the ocean"]
    assert not Page(render(doc[:3]))["ada-name"]


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("(2 (2 It) (2 (2 opens) (2 late)))", []),
        ("(3 (1 not) (0 bad))", [("not bad", 1)]),
        (
            "(1 (2 I) (1 (1 never) (4 (2 saw) (4 (2 one) (4 (4 good) (2 scene))))))",
            [("never saw one good scene", -1)],
        ),
        (
            "(2 (2 (2 does) (2 not)) (3 (2 work) (3 (2 that) (3 well))))",
            [("does not work that well", 0)],
        ),
        (
            "(1 (4 (4 (4 lovely) (2 big)) (2 screen)) (1 (2 but) (0 (0 vile) (0 (2 ,) (0 dim)))))",
            [("lovely big screen", 1), ("but vile , dim", -1)],
        ),
        ("(2 (2 We) (2 (2 boil) (2 (2 the) (2 ocean))))", [("boil the ocean", 0)]),
    ],
)
def test_which_phrases_are_shaded(trees, tree, expected):
    runs = cut_runs(read_passage(scored(trees, tree), ""))
    shaded = [(run.phrase.span.text, run.sign) for run in runs if run.phrase]
    assert shaded == [(text, sign) for text, sign in expected if sign or "ocean" in text]


AWKWARD = "<b>", "</style>", "<img src=x>", '"', "&amp;", "{{7}}", "\n\n", "\x00", "\u202e", "良い"


@given(st.lists(st.sampled_from([*AWKWARD, " ", "not bad. ", "boil the ocean"]) | st.text()))
def test_any_text_is_shown_and_never_read_as_markup(house, pieces):
    doc = house("".join(pieces))
    known = Page(render(house(TEXT), page=True)).tags | {"mark"}
    tree, text = (Page(render(doc, style, page=True)) for style in ("tree", "text"))
    assert tree.tags | text.tags <= known
    if tree["svg"]:
        assert text["ada-text"] == [printable(doc[:].text)]
    else:
        assert text["ada-quiet"] == tree["ada-quiet"] == ["No words."]


@STYLES
def test_a_model_with_no_values_pool_or_switch_and_a_prefix(style):
    labels = ['<i x="1">calm', "angry", *(f"mood {number}" for number in range(9))]
    doc = plain_nlp(labels, prefix="mood_")("We came and we saw.")
    page = Page(render(doc, style, prefix="mood_"))
    assert all(label in page["ada-legend"][0] for label in labels)
    assert len(set(page["ada-chip"])) == len(labels)
    if style == "tree":
        assert f"label{doc._.mood_sentiment_label}" in page["ada-card"][0]
        assert page["ada-histogram"][0].count("%") == 7
        assert not any(w in page["ada-card"][0] for w in ("sentiment", "compos", "idiom", "mix"))
    else:
        assert page["mark"] and doc._.mood_sentiment_label in page["ada-overall"][0]
    with pytest.raises(ValueError, match="under the prefix ''"):
        render(doc, style)


def test_stars_turn_at_their_middle_and_each_scale_has_its_legend(house):
    stars = plain_nlp(["5", "1", "3"], label_values={"5": 5, "1": 1, "3": 3})("Fine.")
    own = read_passage(stars, "").whole.scale
    assert own.ordered == ["1", "3", "5"]
    assert [own.shade(label) for label in own.ordered] == list(map(scale.diverging, [-1, 0, 1]))
    docs = iter([house("One."), house("Two."), stars])
    assert len(Page(render(docs))["ada-legend"]) == 2


@STYLES
def test_empty_input(house, style):
    for empty in house(""), house(" \n"), house(TEXT)[2:2]:
        assert Page(render(empty, style, page=True))["ada-quiet"] == ["No words."]
    assert Page(render([], style, page=True))["title"] == ["adacomp"]


def test_stored_and_merged_docs(house):
    doc = house(TEXT)
    (stored,) = DocBin(docs=[doc], store_user_data=True).get_docs(house.vocab)
    assert render(stored) == render(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:4])
    assert "plot is not" in Page(render(doc))["ada-word"]
    assert Page(render(doc, "text"))["ada-text"] == [TEXT]


@pytest.mark.parametrize("length", [1, 2, 14, 50, 128])
@pytest.mark.parametrize("shape", ["({} w{} {})", "({0} {2} w{1})"])
def test_nodes_never_overlap_even_in_the_deepest_tree(trees, length, shape):
    tree = "(X w)"
    for index in range(1, length):
        tree = shape.format("X", index, tree)
    (sentence,) = read_passage(trees(doc_from_brackets(trees.vocab, tree)), "").sentences
    drawing = Drawing(sentence)
    boxes = [spot.box for spot in drawing.nodes]
    assert len(boxes) == 2 * length - 1 and drawing.sideways == (length > 14)
    assert all(x + w <= drawing.width and y + h <= drawing.height for x, y, w, h in boxes)
    for a, b in combinations(boxes, 2):
        assert abs(a.x - b.x) > a.width or abs(a.y - b.y) > a.height


def test_a_long_document(house):
    doc = house(f"{TEXT}\n" * 200 + " and on" * 200)
    page = Page(render(doc, "text"))
    assert page["ada-text"] == [doc.text] and page["ada-idiom"].count("boil the ocean") == 200


def test_mistakes_are_named(house):
    with pytest.raises(ValueError, match="'tree' or 'text'"):
        render(house(TEXT), "dep")
    for wrong in TEXT, "", [TEXT], None, house(TEXT)[0]:
        with pytest.raises(TypeError, match="Expected a Doc"):
            render(wrong)
    with pytest.raises(ValueError, match="Some of these words"):
        render(Doc.from_docs([house(TEXT), house.make_doc("More.")]))


def test_it_displays_itself_in_a_notebook(house, monkeypatch):
    shown, doc = [], house(TEXT)
    markup = render(doc)
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace())
    display = SimpleNamespace(HTML=lambda data: ("html", data), display=shown.append)
    monkeypatch.setitem(sys.modules, "IPython.display", display)
    kernel = type("ZMQInteractiveShell", (), {})
    monkeypatch.setattr("builtins.get_ipython", kernel, raising=False)
    assert render(doc) is None and render(doc, jupyter=False) == markup
    assert shown == [("html", markup)]


def test_displacy_shows_the_idioms_too(house):
    assert "IDIOM" in displacy.render(house(TEXT), "span", options={"spans_key": "idioms"})


@pytest.mark.parametrize("colour", [scale.NEGATIVE, scale.POSITIVE, *scale.CATEGORIES])
@pytest.mark.parametrize(("paper", "ink"), [("#ffffff", "#16181d"), ("#16181d", "#ffffff")])
def test_text_on_the_strongest_shade_has_wcag_contrast(colour, paper, ink):
    def rgb(code):
        return np.array(list(bytes.fromhex(code[1:]))) / 255

    def luminance(c):
        linear = np.where(c <= 0.04045, c / 12.92, ((c + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722]

    opacity = scale.Shade(colour, 1).opacity
    behind = opacity * rgb(colour) + (1 - opacity) * rgb(paper)
    dark, light = sorted([luminance(behind), luminance(rgb(ink))])
    assert (light + 0.05) / (dark + 0.05) >= 4.5


def test_long_phrases_lose_their_middle():
    assert one_line("one\ntwo three four", 10) == "one t…four"
    assert one_line("良" * 20, 10) == "良良…良"
