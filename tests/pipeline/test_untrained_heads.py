"""spaCy merges the default's heads into every config, whether or not its weights have them."""

from typing import ClassVar

import pytest
import spacy
import torch
from conftest import ROOT, make_nlp
from scored import PLAIN
from spacy.language import Language
from spacy.tokens import DocBin
from spacy.training import Example
from thinc.api import Config, fix_random_seed

from spacy_adacomp.heads import Head, SpanTable, column_values
from spacy_adacomp.models.optimizers import make_adamw
from spacy_adacomp.pipeline import state
from spacy_adacomp.training.corpus.samples import Sample

FORMAT_1 = ROOT / "tests/fixtures/format-1"
SMALL = Config().from_str(PLAIN)["model"] | {"switch": None}


@spacy.registry.architectures("test.MarkHead.v1")
class MarkHead(Head):
    gold_key = "gold_marks"
    loss_weights: ClassVar = {"marks": 1.0}

    def __init__(self):
        super().__init__()

    def build(self, *, word_width, node_width):
        self.layer = torch.nn.Linear(node_width, 1)

    def forward(self, batch, output):
        return self.layer(output.hidden)

    def read_gold(self, spans, text):
        return SpanTable.of([span[:2] for span in spans], width=0)

    def get_loss(self, batch, output, gold):
        return {
            "marks": (output.heads[self.name][output.find_nodes(gold.bounds)] - 1).square().sum()
        }

    def columns(self, output):
        return {"mark": output.heads[self.name]}


@pytest.fixture
def add_to_default(monkeypatch):
    """Call it to give the factory's default one more head."""
    spacy.blank("en")
    default = Language.get_factory_meta("adacomp").default_config["model"]
    heads = default.get("heads", {}) | {"marks": {"@architectures": "test.MarkHead.v1"}}
    return lambda: monkeypatch.setitem(default, "heads", heads)


def examples(nlp, *, marked):
    docs = [Sample(f"The soup was {word}").label(word).to_doc(nlp) for word in ("bad", "good")]
    for doc in docs if marked else ():
        doc.spans["gold_marks"] = [doc[1:2]]
    return [Example(nlp.make_doc(doc.text), doc) for doc in docs]


def train(*phases):
    """Each phase is 15 steps, with or without gold for the head."""
    fix_random_seed(0)
    nlp = make_nlp(model=SMALL)
    nlp.initialize(lambda: examples(nlp, marked=False))
    optimizer = make_adamw(0.05)
    for marked in phases:
        for _ in range(15):
            nlp.update(examples(nlp, marked=marked), sgd=optimizer)
    return nlp, optimizer


def mark(nlp):
    return column_values(nlp("The soup was good")[1], "", "mark")


def fingerprint(nlp):
    return nlp.get_pipe("adacomp").ready().shim.fingerprint


def test_an_older_pipeline_gains_no_head_and_still_knows_its_docs(add_to_default):
    before = fingerprint(spacy.load(FORMAT_1 / "pipeline"))
    add_to_default()
    nlp = spacy.load(FORMAT_1 / "pipeline")
    assert mark(nlp) is None and fingerprint(nlp) == before
    doc, *_ = DocBin().from_disk(FORMAT_1 / "docs.spacy").get_docs(nlp.vocab)
    again = nlp(doc.text)
    off_tree = next(doc[i : i + 2] for i in range(4) if not doc[i : i + 2]._.is_phrase)
    assert off_tree._.sentiment == pytest.approx(again[off_tree.start : off_tree.end]._.sentiment)


def test_a_head_without_gold_changes_nothing(add_to_default):
    without, _ = train(False)
    add_to_default()
    nlp, _ = train(False)
    assert mark(nlp) is None
    assert fingerprint(nlp) == fingerprint(without)


def test_a_head_starts_at_its_first_gold_however_late(add_to_default, tmp_path):
    add_to_default()
    nlp, optimizer = train(False, True, True)
    assert mark(nlp) == pytest.approx([1], abs=0.2)
    shim = nlp.get_pipe("adacomp").state.shim
    kept = optimizer.get_state((shim.id, "classifier.weight"), shim.network.classifier.weight)
    assert kept["step"] == 45
    nlp.to_disk(tmp_path)
    assert mark(spacy.load(tmp_path)) == pytest.approx(mark(nlp))
    nlp.initialize(lambda: examples(nlp, marked=False))
    assert mark(nlp) is None


def test_the_weights_decide_and_a_failed_load_keeps_the_head(add_to_default):
    add_to_default()
    (nlp, _), (without, _) = train(True), train(False)
    pipe, before = nlp.get_pipe("adacomp"), mark(nlp)
    with pytest.raises(ValueError, match="do not fit"):
        pipe.from_disk(FORMAT_1 / "pipeline/adacomp")
    assert mark(nlp) == pytest.approx(before)
    pipe.from_bytes(without.get_pipe("adacomp").to_bytes())
    assert mark(nlp) is None


def test_a_bundled_head_can_be_turned_off(add_to_default, tmp_path, monkeypatch):
    add_to_default()
    train(True)[0].get_pipe("adacomp").to_disk(tmp_path)
    monkeypatch.setattr(state, "BUNDLED", tmp_path)
    assert mark(make_nlp(model=SMALL)) is not None
    for heads in None, {"marks": None}:
        assert mark(make_nlp(model=SMALL | {"heads": heads})) is None


def test_a_head_is_added_to_a_saved_component(add_to_default, tmp_path):
    saved, _ = train(False)
    saved.to_disk(tmp_path)
    add_to_default()
    nlp = make_nlp(model=SMALL)
    nlp.config["initialize"]["components"]["adacomp"] = {"start_from": str(tmp_path / "adacomp")}
    nlp.initialize(lambda: examples(nlp, marked=True))
    assert fingerprint(nlp) == fingerprint(saved)
    nlp.update(examples(nlp, marked=True))
    assert mark(nlp) is not None
