"""Fixtures for the experiments and the research commands: the papers' configs, made tiny."""

from functools import cache

import numpy as np
import pytest
import spacy
from conftest import ROOT
from spacy.util import load_config

from scripts.papers.runner import Workspace, run_all
from scripts.papers.runs import runs_of
from spacy_adacomp.cli.app import main

SMOKE = ROOT / "corpus" / "smoke"
_TINY = {"width": 6, "hidden_width": 6, "vector_width": 6, "pool_size": 3}


def tiny_workspace(folder):
    """Laid out like a clone, with the smoke corpus as its data."""
    (configs := folder / "configs" / "papers").mkdir(parents=True)
    for path in (ROOT / "configs" / "papers").glob("*.cfg"):
        config = load_config(path)
        config["vars"].update({key: _TINY[key] for key in _TINY if key in config["vars"]})
        config["training"].update(max_epochs=4, eval_frequency=1)
        config.to_disk(configs / path.name, interpolate=False)
    nlp = spacy.blank("en")
    for word in "the", "was", "dull", "wonderful", "well", "made":
        nlp.vocab.set_vector(word, np.random.default_rng(list(word.encode())).normal(size=6))
    nlp.to_disk(folder / "vectors")
    return Workspace(
        SMOKE, str(folder / "vectors"), configs, folder / "work/papers", folder / "results"
    )


@cache
def _trained(folder, config):
    workspace = tiny_workspace(folder / config)
    assert not run_all(runs_of(config)[:1], workspace)
    return next(workspace.work.rglob("model-best"))


@pytest.fixture
def paper_model(tmp_path_factory):
    """Gives the folder of a config's trained pipeline."""
    return lambda config: _trained(tmp_path_factory.getbasetemp() / "paper-models", config)


@pytest.fixture
def command(capsys):
    """Runs `adacomp`, and gives its exit status, output and errors."""

    def run(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        return stop.value.code, *capsys.readouterr()

    return run
