"""The public surface. Programs rely on it, so entries here may be added but not changed."""

import inspect
from importlib.metadata import distribution

import pytest
from spacy import registry

import spacy_adacomp
from spacy_adacomp import nn
from spacy_adacomp.pipeline.component import AdaComp
from spacy_adacomp.pipeline.extensions import EXTENSIONS

ENTRY_POINTS = [point for point in distribution("spacy_adacomp").entry_points if "." in point.name]


def parameters(function):
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return str(signature.replace(parameters=bare, return_annotation=signature.empty))


def test_exported_names():
    assert set(spacy_adacomp.__all__) == {
        *("Parser", "doc_from_brackets", "to_brackets"),
        *("Annotator", "render", "similar_compositions", "tidy_table", "to_dict"),
    }
    assert sorted(nn.__all__) == ["Cell", "check_cell"]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (spacy_adacomp.to_dict, "(doc, *, prefix='')"),
        (spacy_adacomp.tidy_table, "(scored, table='aspects')"),
        (spacy_adacomp.to_brackets, "(doc, *, prefix='')"),
        (spacy_adacomp.doc_from_brackets, "(vocab, text, *, spans_key='brackets')"),
        (spacy_adacomp.render, "(docs, style='tree', *, page=False, jupyter=None, prefix='')"),
        (
            spacy_adacomp.Annotator,
            "(model=None, *, text_column='text', idioms=(), terms=None, phrases=False, "
            "device=None)",
        ),
        (spacy_adacomp.Annotator.__call__, "(self, batch)"),
        (spacy_adacomp.similar_compositions, "(span, docs, *, n=10, max_words=5, prefix='')"),
        (spacy_adacomp.Parser.__call__, "(self, sentences)"),
        (nn.check_cell, "(cell, *, seed=0)"),
        (nn.Cell.__init__, "(self, *, input_width, hidden_width)"),
        (nn.Cell.leaf, "(self, inputs)"),
        (nn.Cell.forward, "(self, left, right)"),
        (nn.Cell.mixture, "(self, left, right)"),
        (AdaComp.score_spans, "(self, spans)"),
        (AdaComp.add_idioms, "(self, entries)"),
        (AdaComp.remove_idioms, "(self, ids)"),
    ],
)
def test_signatures(function, expected):
    assert parameters(function) == expected


def test_extensions():
    owners = {
        getter.__name__: "".join(owner.__name__[0] for owner in classes)
        for getter, classes in EXTENSIONS.items()
    }
    assert owners == {
        **dict.fromkeys(["sentiment", "sentiment_label", "sentiment_probs"], "DST"),
        **dict.fromkeys(["compositionality", "phrase_nodes"], "DS"),
        **dict.fromkeys(["idiomaticity", "composition_weights", "is_phrase"], "S"),
        **dict.fromkeys(["phrase_children", "phrase_parent", "phrase_label", "phrase_vector"], "S"),
        **dict.fromkeys(["idioms", "idiom_candidates", "key_phrases", "sentiment_shifts"], "D"),
        "opinion": "S",
        **dict.fromkeys(["sentences", "aspects", "expressions"], "D"),
        **dict.fromkeys(["expression_words", "meaning"], "S"),
        **dict.fromkeys(["target_sentiment", "target_label"], "ST"),
    }


def test_config_defaults(nlp):
    config = dict(nlp.get_pipe_config("adacomp"))
    assert config.pop("model")["@architectures"] == "spacy_adacomp.TreeNetwork.v1"
    assert config == {
        "factory": "adacomp",
        "parser": {"@misc": "spacy_adacomp.BuiltinParser.v1"},
        "prefix": "",
        "spans_key": "idioms",
        "idiom_threshold": 0.5,
        "idioms_file": None,
        "unlisted_idioms": False,
        "force_idioms": None,
        "score_spans": ["ents"],
        "label_values": None,
        "store_vectors": False,
        "device": None,
        "mixed_precision": False,
        "loss_weights": {},
        "scorer": {"@scorers": "spacy_adacomp.Scorer.v1"},
    }


@pytest.mark.parametrize("point", ENTRY_POINTS, ids=lambda point: point.name)
def test_each_registry_name_resolves(point):
    assert point.name.startswith("spacy_adacomp.") and point.name.rsplit(".v")[-1].isdigit()
    assert registry.get(point.group.split("_", 1)[1], point.name) is point.load()
