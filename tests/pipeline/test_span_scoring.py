"""A span off the tree is scored as the component that annotated its Doc would score it."""

import pytest
import spacy
from conftest import ROOT, make_nlp
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_adacomp.results import doc_scores

TEXT = "Yesterday the team boiled the ocean again for us."
OCEAN = {"idiom": "boil the ocean", "sentiment": 0.9, "always": True}
FIXTURE = ROOT / "tests/fixtures/format-1"


@pytest.fixture(scope="module")
def custom():
    nlp = make_nlp()
    nlp.get_pipe("adacomp").add_idioms([OCEAN])
    return nlp


@pytest.fixture
def load_only(monkeypatch):
    def load(*pipelines):
        pipes = [nlp.get_pipe("adacomp") for nlp in pipelines]
        monkeypatch.setattr(doc_scores, "COMPOSERS", pipes)

    return load


def span_scores(doc):
    spans = [doc[start : start + 4] for start in range(4)]
    assert not all(span._.is_phrase for span in spans)
    return [span._.sentiment for span in spans]


def stored(doc):
    return Doc(Vocab()).from_bytes(doc.to_bytes())


def without_setup(doc):
    for fields in doc.user_data.values():
        del fields["setup"]
    return doc


@pytest.mark.parametrize("keep", [lambda doc: doc, stored, lambda doc: stored(without_setup(doc))])
def test_other_pipelines_change_no_span(nlp, custom, load_only, keep):
    expected = {}
    for pipeline in nlp, custom:
        load_only(pipeline)
        expected[pipeline] = pytest.approx(span_scores(pipeline(TEXT)), abs=1e-4)
    assert span_scores(custom(TEXT)) != expected[nlp]
    for first, second in (nlp, custom), (custom, nlp):
        load_only(first, second)
        assert span_scores(keep(second(TEXT))) == expected[second]
        doc = keep(second(TEXT))
        first.get_pipe("adacomp").score_spans(doc[i : i + 4] for i in range(4))
        load_only()
        assert span_scores(doc) == expected[second]


@pytest.mark.parametrize(
    "config",
    [
        {"idiom_threshold": 0.9},
        {"model": {"cell": {"update": {"beta": 8.0}}}},
        {"model": {"switch": {"max_length": 2}}},
        {"label_values": {"negative": -1, "neutral": 0, "positive": 3}},
    ],
)
def test_the_same_weights_are_not_enough(load_only, config):
    usual = spacy.load(FIXTURE / "pipeline")
    changed = usual.config.merge({"components": {"adacomp": config}})
    other = spacy.util.load_model_from_config(changed).from_disk(FIXTURE / "pipeline")
    doc = stored(other(TEXT))
    load_only(usual)
    with pytest.raises(ValueError, match=r"is not loaded.*same architecture"):
        span_scores(doc)
    load_only(usual, other)
    assert span_scores(doc) == span_scores(other(TEXT))


def test_a_doc_keeps_the_idioms_that_it_was_annotated_with(nlp, custom):
    changing = make_nlp()
    before = changing(TEXT)
    changing.get_pipe("adacomp").add_idioms([OCEAN])
    after = changing(TEXT)
    changing.get_pipe("adacomp").remove_idioms(["boil the ocean"])
    assert span_scores(before) == span_scores(nlp(TEXT))
    assert span_scores(after) == span_scores(custom(TEXT))


def test_a_saved_pipeline_serves_its_docs_whatever_its_dropout_was(load_only, tmp_path):
    nlp = spacy.load(FIXTURE / "pipeline")
    nlp.get_pipe("adacomp").ready().shim.set_dropout(0.37)
    nlp.to_disk(tmp_path)
    expected, doc = span_scores(nlp(TEXT)), stored(nlp(TEXT))
    load_only(spacy.load(tmp_path, config={"components.adacomp.store_vectors": False}))
    assert span_scores(doc) == expected


def test_the_name_of_a_setup_never_changes():
    """Stored Docs hold it, and their spans are scored only by a component that has the same."""
    (fields,) = spacy.load(FIXTURE / "pipeline")("Fine.").user_data.values()
    assert fields["setup"] == "1ddd349452613370"


def test_the_releases_docs_are_scored_by_its_pipeline(load_only):
    nlp = spacy.load(FIXTURE / "pipeline")
    load_only(nlp)
    doc = next(DocBin().from_disk(FIXTURE / "docs.spacy").get_docs(Vocab()))
    assert span_scores(doc) == pytest.approx(span_scores(nlp(doc.text)), abs=1e-4)
