import multiprocessing
from pathlib import Path

import pytest
import spacy
import torch
from hypothesis import settings

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True)
settings.load_profile("quick")
torch.set_num_threads(1)

ROOT = Path(__file__).parent.parent
#: Windows cannot fork.
START_METHODS = sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods()))


def make_nlp(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("adacomp", config=config)
    return nlp


@pytest.fixture(scope="session")
def nlp():
    """The bundled pipeline. A test that changes it must make its own."""
    nlp = make_nlp()
    nlp("The first text settles whether it runs on the compiled core.")
    return nlp


def table(doc, tolerance=1e-4):
    """A Doc's tree, scores and idioms, to compare with another's."""
    nodes = [(p.text, pytest.approx(p._.sentiment, abs=tolerance)) for p in doc._.phrase_nodes]
    return nodes, [(span.text, span.id_) for span in doc._.idioms]
