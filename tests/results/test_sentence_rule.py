"""How a text's sentences combine. The rule is saved with a model and with its Docs."""

import numpy as np
import pytest
import spacy
from conftest import ROOT
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_adacomp.training.corpus.samples import Sample

TEXT = "The soup was good. It was dull. We ate."


def combined(doc, power):
    scores = np.array([sentence._.sentiment for sentence in doc._.sentences])
    assert len(scores) == 3
    return pytest.approx(np.average(scores, weights=abs(scores) ** power + 1e-4), abs=1e-6)


def test_a_saved_model_keeps_its_rule_until_it_is_trained_again(tmp_path):
    nlp = spacy.load(ROOT / "tests/fixtures/format-1/pipeline")
    nlp.to_disk(tmp_path / "old")
    doc = spacy.load(tmp_path / "old")(TEXT)
    assert doc._.sentiment == combined(doc, 2) and doc._.sentiment != combined(doc, 1)

    example = Example(nlp.make_doc(TEXT), Sample(TEXT).label("neutral").to_doc(nlp))
    labels = nlp.get_pipe("adacomp").labels
    nlp.get_pipe("adacomp").initialize(lambda: [example], labels=labels, keep_weights=True)
    nlp.to_disk(tmp_path / "new")
    stored = spacy.load(tmp_path / "new")(TEXT).to_bytes()
    doc = Doc(Vocab()).from_bytes(stored)
    assert doc._.sentiment == combined(doc, 1) and doc._.sentiment != combined(doc, 2)
