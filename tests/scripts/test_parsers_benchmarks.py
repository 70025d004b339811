"""The commands behind the figures in docs/benchmarks.md, on the smoke corpus."""

import runpy

import pytest
from conftest import ROOT
from spacy.tokens import DocBin

from scripts.datasets.treebanks import read_sst


@pytest.fixture
def run(nlp, tmp_path, monkeypatch, capsys):
    samples = read_sst(ROOT / "corpus" / "smoke" / "sst" / "train.txt")
    DocBin(docs=[sample.to_doc(nlp) for sample in samples]).to_disk(tmp_path / "sst.spacy")
    monkeypatch.syspath_prepend(ROOT / "benchmarks")

    def run(script, **options):
        runpy.run_path(ROOT / "benchmarks" / script)["main"](tmp_path / "sst.spacy", **options)
        lines = capsys.readouterr().out.splitlines()
        rows = [line.strip("| ").split(" | ") for line in lines if line.startswith("| ")]
        return {name: [float(f.replace(",", "")) for f in figures] for name, *figures in rows[1:]}

    return run


def test_the_parser_table(run):
    builtin, dependency, given = run("parsers.py", rounds=1).values()
    assert given[0] == 100 and len(given) == 4
    assert 20 < builtin[0] <= 100 and 20 < dependency[0] <= 100


def test_the_binarisation_table(run):
    rows = run("binarisation.py")
    assert len(rows) == 4 and all(0 < figure <= 100 for (figure,) in rows.values())
    assert rows["Left-branching"] < rows["The model's decoder"]
