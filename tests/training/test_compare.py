# ruff: noqa: F811
import json
import shutil

import pytest
from research import command, tiny_workspace  # noqa: F401
from spacy.util import load_config

from spacy_adacomp.cli.train import FINETUNE_CONFIG
from spacy_adacomp.training.loop import resumable

CODE = """
from typing import NamedTuple

import spacy
import torch

from spacy_adacomp.nn import Cell


class State(NamedTuple):
    h: torch.Tensor


@spacy.registry.architectures("compared.Gated.v1")
class Gated(Cell):
    def __init__(self, *, width: int):
        super().__init__(input_width=width, hidden_width=width)
        self.gate = torch.nn.Linear(2 * width, width)

    def leaf(self, inputs):
        return State(inputs)

    def forward(self, left, right):
        gate = self.gate(torch.cat([left.h, right.h], dim=1)).sigmoid()
        return State(gate * left.h + (1 - gate) * right.h)
"""


@pytest.fixture(autouse=True)
def clone(tmp_path, monkeypatch):
    workspace = tiny_workspace(tmp_path)
    workspace.corpus("sst1")
    for name in "rnn", "adamc-rnn":
        shutil.copy(workspace.configs / f"{name}.cfg", tmp_path)
    monkeypatch.chdir(tmp_path)
    return workspace


def rows(command, *args):
    status, out, err = command("compare", *args, "--json")
    assert status == 0, err
    return list(map(json.loads, out.splitlines()))


def test_a_new_cell_gets_a_row(command, tmp_path, monkeypatch):
    config = load_config("rnn.cfg")
    cell = {"@architectures": "compared.Gated.v1", "width": 6}
    config["components"]["adacomp"]["model"]["cell"] = cell
    config.to_disk("gated.cfg", interpolate=False)
    (tmp_path / "gated.py").write_text(CODE)
    args = "adamc-rnn.cfg", "gated.cfg", "--code", "gated.py", "--seeds", 2
    results = rows(command, *args)
    assert [(r["config"], r["seed"]) for r in results] == [(c, s) for c in args[:2] for s in (0, 1)]
    gated = results[2]
    assert gated["parameters_outside_tables"] == (12 * 6 + 6) + (6 * 5 + 5) < gated["parameters"]
    assert gated["words_per_second"] > 0 and gated["train_seconds"] > 0 and gated["given_trees"]
    weights = [tmp_path / r["folder"] / "model-last/adacomp/model.safetensors" for r in results]
    assert len({path.read_bytes() for path in weights}) == 4

    monkeypatch.delattr(resumable, "train")  # all is done
    status, out, _ = command("compare", *args)
    cells = out.splitlines()[5].split()
    mean = sum(r["test"]["root"] for r in results[2:]) / 2
    assert (
        status == 0 and cells[:4] == ["gated.cfg", "given", f"{mean:.1f}", "±"] and "113" in cells
    )


def test_a_change_of_setting_code_or_corpus_trains_again(command, clone, tmp_path):
    def folders(*options):
        return [r["folder"] for r in rows(command, "rnn.cfg", "--code", "code.py", *options)]

    (tmp_path / "code.py").write_text("")
    seen = folders("adamc-rnn.cfg") + folders("adamc-rnn.cfg", "--vars.beta", 1)
    assert seen[0] == seen[2] and seen[1] != seen[3]  # only one of them has a beta
    (tmp_path / "code.py").write_text("x = 1")
    seen += folders()
    shutil.copy(clone.corpus("sst1") / "dev.spacy", clone.corpus("sst1") / "test.spacy")
    assert len({*seen, *folders()}) == 5


def test_a_config_with_its_own_parser_on_a_users_corpus(command, tmp_path):
    lines = [
        f"{word} {noun},{label}"
        for noun in "abcde"
        for word, label in [("Good", "positive"), ("Bad", "negative")]
    ]
    (tmp_path / "reviews.csv").write_text("\n".join(["text,label", *lines]))
    assert command("convert", "reviews.csv", "reviews")[0] == 0
    (result,) = rows(command, FINETUNE_CONFIG, "--corpus", "reviews", "--training.max_steps", 1)
    assert not result["given_trees"] and result["test"]["texts"] == 1
    assert result["test"]["root"] in (0, 100) and result["test"]["all_nodes"] is None


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["missing.cfg"], "missing.cfg is not a config file"),
        (["--vars.beta", "1"], "No config has the setting vars.beta"),
        (["--system.seed", "4"], "set by --seeds"),
        (["--seed", "4"], "--seed is not an option"),
        (["--corpus", "nowhere"], "nowhere has no dev.spacy"),
        (["--output", "rnn.cfg"], "must be a folder"),
        (["other.cfg"], "different corpora"),
    ],
)
def test_mistakes_show_before_any_training(command, clone, tmp_path, args, cause):
    clone.corpus("sst2")
    (tmp_path / "other.cfg").write_text((tmp_path / "rnn.cfg").read_text().replace("sst1", "sst2"))
    status, _, err = command("compare", "rnn.cfg", *args)
    assert status == 1 and cause in err and not (tmp_path / "comparison").exists()
