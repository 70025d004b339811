"""Docs and pipelines whose scores do not depend on the bundled weights."""

import numpy as np
from conftest import make_nlp
from spacy.training import Example
from thinc.api import Config, fix_random_seed

from spacy_adacomp import doc_from_brackets
from spacy_adacomp.results.doc_scores import store_records
from spacy_adacomp.training.corpus.samples import Sample

GIVEN = {"@misc": "spacy_adacomp.GivenTrees.v1"}
PLAIN = """
[model]
@architectures = "spacy_adacomp.TreeNetwork.v1"

[model.encoder]
@architectures = "spacy_adacomp.BiLSTMEncoder.v1"
hidden_width = 4
depth = 1

[model.encoder.embedding]
@architectures = "spacy_adacomp.WordEmbedding.v1"
width = 8
vector_width = 6
hash_rows = 50
hash_width = 8
word_dropout = 0

[model.cell]
@architectures = "spacy_adacomp.TreeLSTM.v1"
input_width = 8
hidden_width = 8

[model.cell.update]
@architectures = "spacy_adacomp.Affine.v1"
width = 8

[model.bracketer]
@architectures = "spacy_adacomp.SpanScorer.v1"
input_width = 8
hidden_width = 4
"""


def plain_nlp(labels, **config):
    """An untrained model with no pool and no switch."""
    fix_random_seed(0)
    nlp = make_nlp(model=Config().from_str(PLAIN)["model"] | {"switch": None}, **config)
    samples = [Sample(f"Text {number}").label(label) for number, label in enumerate(labels)]
    nlp.initialize(lambda: [Example(nlp.make_doc(s.text), s.to_doc(nlp)) for s in samples])
    return nlp


def scored(nlp, tree):
    """One binary tree in SST's notation, with its classes in place of the model's."""
    doc = doc_from_brackets(nlp.vocab, tree)
    classes = [int(span.label_) for span in doc.spans["brackets"]]
    pipe = nlp.get_pipe("adacomp")
    ((record,),) = pipe.predict([nlp(doc)])
    record.probs[: len(classes)] = np.eye(5)[classes]
    store_records(doc, "", [record])
    return doc
