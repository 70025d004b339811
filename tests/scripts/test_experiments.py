import json
import runpy
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import spacy
from conftest import ROOT
from research import SMOKE, tiny_workspace
from sklearn.metrics import precision_recall_fscore_support
from spacy.vocab import Vocab

from scripts.measure.statistics import weighted_scores
from scripts.papers import corpora, datasets, page, runner
from scripts.papers.plot import plot_betas
from scripts.papers.results import binary_if_decided
from scripts.papers.runner import Workspace, run_all
from scripts.papers.runs import BUNDLED, runs_of, select
from scripts.papers.switch_auc import auc
from scripts.papers.vectors import cut_down
from spacy_adacomp.saving import write_json
from spacy_adacomp.training.corpus.samples import Sample
from spacy_adacomp.training.corpus.user_corpus import read_docs
from spacy_adacomp.training.evaluate import trials
from spacy_adacomp.training.loop import resumable

RNN = runs_of("rnn")


@pytest.fixture
def workspace(tmp_path):
    return tiny_workspace(tmp_path)


def read(workspace, name, part):
    return read_docs(workspace.corpus(name) / f"{part}.spacy", Vocab())


def row(text, *start):
    """The cells of the first table row that starts with these."""
    line = next(line for line in text.splitlines() if line.startswith(f"| {' | '.join(start)} |"))
    return line.strip("| ").split(" | ")[len(start) :]


def test_sst_keeps_its_tokens_and_sst2_drops_the_neutral(workspace, tmp_path):
    (tmp_path / "sst").mkdir()
    for part in "train", "dev", "test":
        trees = "(4 (2 (2 -LRB-) (3 well-made)) (1 1\\/2))\n(2 (3 fine) (1 dull))\n"
        (tmp_path / "sst" / f"{part}.txt").write_text(trees)
    workspace = replace(workspace, data=tmp_path)
    fine, _ = read(workspace, "sst1", "train")
    assert [token.text for token in fine] == ["(", "well-made", "1/2"]
    assert len(fine.spans["gold_sentiment"]) == len(fine.spans["gold_brackets"]) == 5
    (binary,) = read(workspace, "sst2", "test")
    labels = {span.text: span.label_ for span in binary.spans["gold_sentiment"]}
    assert labels == {binary.text: "positive", "well-made": "positive", "1/2": "negative"}


def test_snippets_get_a_whole_tree_once(workspace, monkeypatch):
    docs = [doc for part in ("train", "dev", "test") for doc in read(workspace, "mr", part)]
    assert len(docs) == 12 and "one clich\u00e9 after another." in [doc.text for doc in docs]
    for doc in docs:
        assert len(list(doc.sents)) == len(doc.spans["gold_sentiment"]) == 1
        assert len({(b.start, b.end) for b in doc.spans["gold_brackets"]}) == 2 * len(doc) - 1
    monkeypatch.delattr(corpora, "TreeFixer")
    assert corpora.source_of_trees(workspace.corpus("mr")) != "gold"


def test_folds_are_seeded_even_and_apart():
    nlp = spacy.blank("en")
    labels = {f"text {i}": "ab"[i % 4 == 0] for i in range(200)}
    docs = [Sample(text).label(label).to_doc(nlp) for text, label in labels.items()]
    docs += [docs[7].copy(), docs[7].copy()]

    def texts(docs, fold):
        return {part: [d.text for d in own] for part, own in datasets.split(docs, 5, fold).items()}

    folds = [texts(docs, fold) for fold in range(5)]
    assert sorted(text for fold in folds for text in fold["test"]) == sorted(d.text for d in docs)
    assert folds[2] == texts(docs[::-1], 2)
    for fold in folds:
        assert [len(set(part)) for part in fold.values()] == [144, 16, 40]
        assert len(set().union(*fold.values())) == 200
        assert Counter(labels[text] for text in set(fold["test"])) == {"a": 30, "b": 10}


def test_vectors_are_cut_down():
    vocab = Vocab()
    for word, vector in {"well": [2, 0], "made": [0, 4], "Paris": [1, 1], "unused": [5, 5]}.items():
        vocab.set_vector(word, np.array(vector))
    table = cut_down(vocab, {"Well", "well-made", "paris", "zzz"})
    expected = {"well": [2, 0], "well-made": [1, 2], "paris": [1, 1]}
    assert {word: vector.tolist() for word, vector in table.items()} == expected


def test_the_measures_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    assert auc([0.1, 0.5, 0.5, 0.9], [False, False, True, True]) == 0.875
    assert auc([0.1, 0.2], [True, True]) is None
    gold, found = rng.choice(list("abc"), 60), rng.choice(list("ab"), 60)
    confusions = [
        {g: {label: int(label == f) for label in "abc"}} for g, f in zip(gold, found, strict=True)
    ]
    expected = precision_recall_fscore_support(gold, found, average="weighted", zero_division=0)
    assert weighted_scores(confusions) == pytest.approx([100 * value for value in expected[:3]])


def test_neutral_gold_and_neutral_predictions_can_be_left_out():
    confusion = {
        "very negative": {"negative": 3, "neutral": 50, "very positive": 1},
        "neutral": {"negative": 9, "neutral": 9, "very positive": 9},
    }
    assert binary_if_decided(confusion) == 75


def test_every_run_has_a_config_that_takes_its_overrides():
    runs, workspace = select("all"), Workspace(configs=ROOT / "configs" / "papers")
    assert len({run.name for run in runs}) == len(runs)
    assert {run.config for run in runs} - {BUNDLED} == {p.stem for p in workspace.configs.iterdir()}
    for run in {
        (run.config, *run.overrides): run for run in runs if run.config != BUNDLED
    }.values():
        written = spacy.util.load_config(workspace.configs / f"{run.config}.cfg")
        assert all(key.split(".")[1] in written[key.split(".")[0]] for key in run.overrides)
        assert workspace.config(run).interpolate()["training"]["seed"] == run.seed


def test_runs_are_chosen_by_name():
    assert select("dong2014", ["rnn"]) == RNN
    assert select("all", ["rnn.sst1.seed2"]) == RNN[2:]
    assert {run.corpus for run in select("liu2017", ["*.mr", "*.subj"])} == {"mr", "subj"}
    with pytest.raises(ValueError, match="No run of liu2017 matches 'rnn'"):
        select("liu2017", ["rnn"])
    with pytest.raises(ValueError, match="dong2014, liu2017 or all"):
        select("dong")


def test_each_kind_of_run_reaches_the_page(workspace):
    pytest.importorskip(corpora.TAGGER)
    names = ["adamc-rnn-betainf", "adamc-rnn-pos", "adaht-lstm-cm-roots", "nbow.subj"]
    runs = select("all", [*names, "nbow.idioment?", "adaht-lstm-cm.sst1.seed0", BUNDLED])
    assert run_all(runs, workspace) == []
    text = page.render(workspace)
    assert f"{len(runs)} of the {len(select('all'))} runs" in text
    test = workspace.result("adamc-rnn-betainf.sst1.seed0")["test"]
    assert (test["texts"], test["nodes"]) == (2, 18)
    assert row(text, "Max-AdaMC-RNN")[:2] == [
        f"{test['all_nodes']} (80.3)",
        f"{test['root']} (43.8)",
    ]
    assert row(text, "Max-AdaMC-RNTN")[0] == "not run (80.3)"
    for name in "NBOW", "AdaHT-LSTM-CM, root labels only", "Supervised: the bundled model":
        assert "not run" not in row(text, name)
    assert row(text, "Unsupervised: AdaHT-LSTM-CM, trained on SST-1")[0] != "not run"


def test_a_killed_run_resumes_and_a_finished_one_is_skipped(
    workspace, tmp_path, monkeypatch, capsys
):
    def kill(*args, **kwargs):
        raise KeyboardInterrupt

    write = resumable._write_models
    stops = [
        (resumable, "_write_models", lambda *args: kill() if args[2]["step"] else write(*args)),
        (trials, "measure", kill),
    ]
    for stop in stops:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(*stop)
            run_all(RNN[:1], workspace)
        assert workspace.status(RNN[0]) == "to do"
    assert "Resuming from step 1" in capsys.readouterr().out
    unbroken = tiny_workspace(tmp_path / "unbroken")
    assert not run_all(RNN[:1], unbroken)

    monkeypatch.setattr(resumable, "train", kill)
    assert not run_all(RNN[:1], workspace)
    weights = [next(w.work.rglob("model-last/*/model.safetensors")) for w in (workspace, unbroken)]
    assert weights[0].read_bytes() == weights[1].read_bytes()
    assert workspace.result(RNN[0].name)["train_seconds"] is None
    shutil.rmtree(workspace.work)  # as in a fresh clone
    assert not run_all(RNN[:1], workspace) and workspace.status(RNN[0]) == "done"
    config = workspace.configs / "rnn.cfg"
    config.write_text(config.read_text().replace("max_epochs = 4", "max_epochs = 5"))
    assert workspace.status(RNN[0]) == "done, but its config has changed"


def test_a_held_run_is_left_and_a_failure_stops_no_other(workspace, monkeypatch):
    monkeypatch.setattr(runner, "_do", lambda run, *_: {"share": 1 / (run.seed - 1)})
    with workspace.lock(RNN[0]):
        assert workspace.status(RNN[0]) == "running"
        assert run_all(RNN, workspace) == [RNN[1].name]
    assert [path.stem for path in workspace.results.iterdir()] == [RNN[2].name]


def test_two_processes_share_the_runs(workspace, tmp_path):
    command = [sys.executable, "-m", "scripts.papers", "run", "dong2014", "rnn"]
    options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([*command, "--data", SMOKE], **options) for _ in range(2)]
    lines = [line for process in processes for line in process.communicate()[0].splitlines()]
    assert [process.returncode for process in processes] == [0, 0]
    assert [lines.count(run.name) for run in RNN] == [1, 1, 1]
    assert len(list(workspace.results.iterdir())) == 3


def test_the_page_gives_the_spread_the_gap_and_devs_beta(workspace):
    assert not page.has_plot(workspace) and ".svg" not in page.render(workspace)
    for run in select("dong2014", ["adamc-rnn", "adamc-rnn-beta*"]):
        beta = run.overrides.get("vars.beta")
        dev = dict.fromkeys(trials.SCORES, 50 + (beta == 8))
        test = dict.fromkeys(trials.SCORES, 43.8 + run.seed + 9 * (beta == 16))
        test["confusion"] = {"negative": {"negative": 3, "neutral": 2, "positive": 1}}
        write_json(workspace.results / f"{run.name}.json", {"dev": dev, "test": test})
    text = page.render(workspace)
    assert row(text, "AdaMC-RNN", "Five classes, root") == ["44.8 ± 1.0 (45.8)", "1", "-1.0", "yes"]
    assert row(text, "AdaMC-RNN", "Binary, root")[2:] == ["-42.3", "**no**"]
    assert row(text, "AdaMC-RNN", "87.1") == ["44.8 ± 1.0", "75.0 ± 0.0"]
    assert row(text, "16") == ["52.8", "52.8", "not run", "not run"]
    assert "AdaMC-RNN, 8;" in text and ".svg" in text
    assert b"<svg" in (picture := plot_betas(workspace)) and picture == plot_betas(workspace)


def test_the_committed_page_is_that_of_the_committed_results():
    text = (ROOT / "docs" / "paper-results.md").read_text(encoding="utf-8")
    fresh = page.render(Workspace(results=ROOT / "results"))
    assert text == fresh, "run: spacy project run papers-report"


def test_the_baselines(workspace):
    main = runpy.run_path(ROOT / "benchmarks" / "bag_of_words.py")["main"]
    main(SMOKE / "sst", workspace.results)
    svm = json.loads((workspace.results / "svm.sst1.seed0.json").read_text())
    assert svm["test"]["all_nodes"] > 80  # 10 of the 18 nodes are neutral
    assert row(page.render(workspace), "SVM")[2] == f"{svm['test']['all_nodes_binary']} (84.6)"
    main(SMOKE / "missing", workspace.results)  # finished, so no data is read
