"""The speed and accuracy benchmarks run, on the smoke corpus. No time is checked."""

import importlib
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from conftest import ROOT
from spacy.tokens import DocBin
from spacy.util import load_config

from scripts.distil.shards import write_samples
from spacy_adacomp.cli.configs import parse_overrides
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, Sample

SMOKE = ROOT / "corpus" / "smoke"
TREES = SMOKE / "sst" / "train.txt"


@pytest.fixture
def load(monkeypatch):
    """VADER stands in for DistilBERT, which is a large download."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)
    rivals = importlib.import_module("rivals")
    monkeypatch.setattr(rivals, "load_distilbert", rivals.load_vader)
    monkeypatch.setattr(rivals, "load_distilbert_int8", rivals.load_vader)
    return importlib.import_module


def rows(capsys):
    lines = (line for line in capsys.readouterr().out.splitlines() if line.startswith("|"))
    cells = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    return {name: figures for name, *figures in cells}


def test_the_engine_is_timed_only_if_the_losses_agree(load, capsys, monkeypatch):
    engine = load("engine")
    engine.main(TREES, rounds=1)
    assert {"With the switch", "spacy train / adacomp"} <= rows(capsys).keys()
    monkeypatch.setattr(engine.OwnCell, "forward", lambda self, left, right: left)
    with pytest.raises(SystemExit, match="unequal losses"):
        engine.main(TREES, rounds=1)


def test_the_pipelines_stages_add_up(load, capsys, monkeypatch):
    monkeypatch.setattr(load("pipeline_speed"), "LENGTH", 5)
    monkeypatch.setattr("spacy.util.is_package", lambda name: False)
    load("pipeline_speed").main(TREES, rounds=1)
    found = rows(capsys)
    assert found["DistilBERT"][1] == "1.0"
    shares = [int(row[1][:-1]) for row in found.values() if len(row) == 2 and row[1][-1] == "%"]
    assert min(shares) >= 0 and sum(shares) == pytest.approx(100, abs=6)


def test_each_measure_of_scaling_is_reported(load, capsys):
    measures = ["start", "threads", "agreement", "length", "reading", "memory"]
    load("scaling").main(TREES, measures, rounds=1, sentences=1000, characters=2000)
    assert len(capsys.readouterr().out.splitlines()) == 1 + len(measures)


def test_cached_scores_belong_to_a_version_and_its_texts(load, tmp_path):
    accuracy = load("accuracy")

    def scores(value, version, texts):
        system = accuracy.System(lambda texts: [value] * len(texts), 0, version)
        return accuracy.scores(system, tmp_path / "cache", texts)

    assert scores(1, "a", ["x"]) == scores(2, "a", ["x"]) == [1]
    assert scores(2, "b", ["x"]) == scores(2, "a", ["y"]) == [2]


def test_the_accuracy_table(load, capsys, monkeypatch, tmp_path):
    accuracy = load("accuracy")
    cases = accuracy.read_suite(accuracy.SUITE, "dev")
    monkeypatch.setattr(accuracy, "read_suite", lambda *_: cases[::200])
    binary = accuracy.MAIN_SETS["dynasent"]
    three = binary._replace(title="Three", measure=accuracy.MAIN_SETS["tweets"].measure)
    monkeypatch.setattr(accuracy, "MAIN_SETS", {"dynasent": binary, "three": three})
    accuracy.main(SMOKE, part="dev", plot=tmp_path / "plot.svg")
    assert "TextBlob" in (tmp_path / "plot.svg").read_text(encoding="utf-8")
    found = rows(capsys)
    assert found["Kind"] == ["Bundled", "DistilBERT", "DistilBERT, int8", "VADER", "TextBlob"]
    assert float(found["SST, binary"][0]) > 50 and float(found["MB"][0]) < 25
    assert all(0 <= float(figure) <= 100 for figure in found["Three"])


def test_the_linter_is_compared_audited_and_timed(load, capsys, tmp_path):
    shutil.copytree(SMOKE / "magpie", tmp_path / "magpie")
    (page := tmp_path / "text-rust-book" / "a.md").parent.mkdir()
    page.write_text("It was a *piece* of cake.\n\n`a piece of cake`\n")
    linter = load("linter")
    linter.main(tmp_path, rounds=1)
    found = rows(capsys)
    assert found["text-rust-book"] == ["1", "0", "0"] and found["nlp.pipe"][1] == "1.00"
    find = {"path": page, "text": "a piece of cake", "line": 3, "end_line": 3, "end_column": 17}
    assert linter.find_faults(find | {"column": 2}) == {"in code"}
    assert linter.find_faults(find | {"column": 4}) == {"in code", "misplaced"}


def test_a_run_of_the_ablation_has_one_written_set_and_is_kept(load, capsys, monkeypatch, tmp_path):
    ablation, seen = load("written_sets"), {}

    def train(command, check):
        output, _, config, *options = command[5:]
        settings = load_config(config, overrides=parse_overrides(options))
        repeats = settings["corpora"]["train"]["repeats"]
        seen[Path(output).name] = [name for name in ablation.SETS if repeats.get(name)]
        (Path(output) / "model-last").mkdir(parents=True)

    sets = ablation.MAIN_SETS | ablation.MORE_SETS
    figures = {name: {each.measure.name: 50} for name, each in sets.items()}
    figures["person_moved"] = {"age": 10, "race": 20}
    monkeypatch.setattr(ablation.subprocess, "run", train)
    monkeypatch.setattr(ablation, "load_pipeline", lambda path: (None, None))
    monkeypatch.setattr(ablation.raw_text, "evaluate", lambda *_, **__: (figures, []))
    ablation.main(SMOKE, tmp_path, ["none", "people"])
    assert seen == {"primed": [], "none": [], "people": ["people"]}
    assert rows(capsys)["swaps that move"] == ["15.0", "15.0"]
    seen.clear()
    ablation.main(SMOKE, tmp_path, ["people", "emoji"])
    assert seen == {"emoji": ["emoji"]}


def test_a_training_steps_shares_are_parts_of_it(load, capsys, tmp_path, nlp):
    sample = Sample("The soup was lovely.").label("positive")
    write_samples([sample], tmp_path / "lessons" / "soup")
    (tmp_path / "dev").mkdir()
    DocBin(docs=[sample.to_doc(nlp)]).to_disk(tmp_path / "dev" / "sample.spacy")
    config = load_config(ROOT / "configs" / "taught.cfg")
    config["corpora"]["train"] = {
        "@readers": "spacy_adacomp.TaughtCorpus.v1",
        "path": str(tmp_path / "lessons"),
        "repeats": {"soup": 1},
    }
    config["initialize"]["components"]["adacomp"] = {"label_values": LABEL_VALUES}
    config.to_disk(tmp_path / "config.cfg")
    context = SimpleNamespace(args=["--config", str(tmp_path / "config.cfg")])
    load("training_step").main(context, tmp_path, steps=2)
    shares = [float(row[0][:-1]) for row in rows(capsys).values() if row[0].endswith("%")]
    assert len(shares) == 2 and 0 < sum(shares) < 100
