"""A run that is stopped and started again ends with the model of an unbroken run."""

import errno
import os
import signal
import subprocess
import sys
from collections import Counter
from itertools import count
from pathlib import Path

import pytest
import spacy
from conftest import ROOT
from spacy.tokens import DocBin
from spacy.training.initialize import init_nlp
from spacy.util import load_config_from_str

from scripts.datasets.idiom_sets import read_own_uses
from scripts.datasets.treebanks import read_sst
from scripts.distil.shards import write_samples
from spacy_adacomp.cli.app import app
from spacy_adacomp.heads.texts import TEXTS
from spacy_adacomp.pipeline.learning import learn
from spacy_adacomp.training.loop import model_folders, resumable
from spacy_adacomp.training.loop.checkpoint import CHECKPOINT_FILE

SMOKE = ROOT / "corpus" / "smoke"
SAMPLES = read_sst(SMOKE / "sst/train.txt") + read_own_uses(SMOKE / "own")["train"][:2]
#: A tiny network beside a Thinc model, with dropout, averages and two schedules.
CONFIG = """
[paths]
train = null
dev = null

[nlp]
lang = "en"
pipeline = ["adacomp", "textcat"]

[components]

[components.adacomp]
factory = "adacomp"
label_values = {"very negative": -1, "negative": -0.5, "neutral": 0, "positive": 0.5, "very positive": 1}

[components.adacomp.model]

[components.adacomp.model.encoder]
hidden_width = 4
depth = 1
embedding = {"width": 8, "vector_width": 3, "hash_rows": 50, "hash_width": 4}

[components.adacomp.model.cell]
input_width = 16
hidden_width = 6
update = {"width": 6}

[components.adacomp.model.switch]
hidden_width = 6
switch_width = 4
memory = {"input_width": 16, "hidden_width": 6, "switch_width": 4}

[components.adacomp.model.bracketer]
input_width = 16
hidden_width = 4

[components.textcat]
factory = "textcat"

[components.textcat.model]
@architectures = "spacy.TextCatBOW.v3"
exclusive_classes = true
length = 64
ngram_size = 1
no_output_layer = false

[training]
seed = 0
gpu_allocator = null
dropout = 0.2
max_steps = 10
eval_frequency = 3

[training.batcher]
@batchers = "spacy.batch_by_words.v1"
size = {"@schedules": "compounding.v1", "start": 20, "stop": 60, "compound": 1.1}
tolerance = 0.2
discard_oversize = false

[training.optimizer]
@optimizers = "OPTIMIZER"
use_averages = true
learn_rate = {"@schedules": "decaying.v1", "base_rate": 0.02, "decay": 0.1}
"""  # noqa: E501
ADAMW = "spacy_adacomp.AdamW.v1"
TOK2VEC = {
    "@architectures": "spacy_adacomp.Tok2VecEncoder.v1",
    "tok2vec": {
        "@architectures": "spacy.HashEmbedCNN.v2",
        **{"width": 8, "depth": 1, "embed_size": 50, "window_size": 1, "maxout_pieces": 2},
        **{"subword_features": False, "pretrained_vectors": None},
    },
}


class Killed(BaseException):
    pass


def write_corpus(folder, skip=0):
    nlp = spacy.blank("en")
    docs = [sample.to_doc(nlp) for sample in SAMPLES[skip:]]
    for doc in docs:
        doc.cats = {"long": float(len(doc) > 5), "short": float(len(doc) <= 5)}
    for name, part in ("train", docs), ("dev", docs[:4]):
        DocBin(docs=part).to_disk(folder / f"{name}.spacy")


@pytest.fixture
def start(tmp_path):
    write_corpus(tmp_path)

    def start(*, optimizer=ADAMW, encoder=None, reader=None, alone=False, **settings):
        config = load_config_from_str(CONFIG.replace("OPTIMIZER", optimizer))
        config["paths"] = {name: str(tmp_path / f"{name}.spacy") for name in ("train", "dev")}
        config["training"] |= settings
        if alone:
            config["nlp"]["pipeline"].remove("textcat")
            del config["components"]["textcat"]
        if reader:
            config["corpora"] = {"train": reader}
        if encoder:
            config["components"]["adacomp"]["model"]["encoder"] = encoder
        return init_nlp(config)

    return start


@pytest.fixture
def run(start, tmp_path):
    def run(output, *, kill_at=None, **settings):
        """Train, and return the number of steps that were learned from."""
        nlp = start(**settings)
        update, numbers, steps = nlp.update, count(), []

        def watched(examples, **kwargs):
            if (number := next(numbers)) == kill_at:
                raise Killed
            steps.append(number)
            return update(examples, **kwargs)

        nlp.update = watched
        resumable.train(nlp, tmp_path / output)
        return len(steps)

    return run


def contents(output):
    """Each file of both models but the vocabulary's strings, which hold no weights."""
    files = [p for p in output.rglob("*") if p.is_file() and p.name != "strings.json"]
    assert {p.relative_to(output).parts[0] for p in files} == {"model-best", "model-last"}
    return {str(path.relative_to(output)): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    "settings",
    [{}, {"optimizer": "Adam.v1"}, {"max_epochs": -1, "encoder": TOK2VEC}],
    ids=["adamw", "thinc", "streamed tok2vec"],
)
def test_a_run_killed_twice_ends_as_an_unbroken_one(run, tmp_path, settings):
    assert run("unbroken", **settings) == 11
    for steps in 5, 4:  # the checkpoints are then those of steps 3 and 6
        with pytest.raises(Killed):
            run("broken", kill_at=steps, **settings)
    assert run("broken", **settings) == 4
    assert contents(tmp_path / "broken") == contents(tmp_path / "unbroken")


def test_patience_counts_from_before_the_kill(run, tmp_path):
    settings = {"patience": 5, "max_steps": 50, "score_weights": {"idiom_acc": 1.0}}
    settings["score_weights"] |= dict.fromkeys(
        ["sentiment_acc", "sentiment_binary_acc", "bracket_f", "cats_score"]
    )
    assert run("unbroken", **settings) == 6  # dev has no idioms, so step 0 stays the best
    with pytest.raises(Killed):
        run("broken", kill_at=4, **settings)
    assert run("broken", **settings) == 2


def test_the_seed_reaches_every_step(start, tmp_path):
    """From the same first weights, which `init_nlp` draws, another seed gives another model."""
    models = []
    for seed in 0, 1:
        nlp = start()
        nlp.config["training"] |= {"seed": seed, "max_steps": 1}
        resumable.train(nlp, tmp_path / "out")
        models.append(nlp.get_pipe("adacomp").to_bytes())
    assert models[0] != models[1]


def test_a_kill_at_any_point_of_a_save_loses_nothing(run, tmp_path, monkeypatch):
    """The last save is killed before each of its renames in turn."""
    renames, limit = [], None

    def failing(function):
        def rename(source, target):
            if Path(target).parent.parent == tmp_path:
                renames.append(target)
            if len(renames) == limit:
                raise Killed
            function(source, target)

        return rename

    monkeypatch.setattr(os, "replace", failing(os.replace))
    monkeypatch.setattr(os, "rename", failing(os.rename))
    run("unbroken", max_steps=1)
    total = len(renames)
    assert total >= 6  # the first save has three: the checkpoint and each model
    for limit in range(4, total + 1):
        renames.clear()
        with pytest.raises(Killed):
            run(output := f"broken{limit}", max_steps=1)
        renames.append(None)
        assert run(output, max_steps=1) == (1 if limit == 4 else 0)
        assert contents(tmp_path / output) == contents(tmp_path / "unbroken")


def models(output):
    paths = [path for path in output.glob("model-*/**/*") if path.is_file()]
    return {path.relative_to(output): path.read_bytes() for path in paths}


def test_a_finished_runs_models_stay_until_the_next_run_ends(run, tmp_path, monkeypatch):
    run("unbroken", seed=1, max_steps=4)
    run("out", max_steps=1)
    earlier = models(tmp_path / "out")
    for steps in 1, 3:  # after the checkpoints of steps 0 and 3
        with pytest.raises(Killed):
            run("out", seed=1, max_steps=4, kill_at=steps)
        assert models(tmp_path / "out") == earlier

    copy = model_folders.copy

    def killed_between_the_two(model, target):
        if target == tmp_path / "out" / "model-best":
            raise Killed
        copy(model, target)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(model_folders, "copy", killed_between_the_two)
        run("out", seed=1, max_steps=4)
    assert run("out", seed=1, max_steps=4) == 0
    assert contents(tmp_path / "out") == contents(tmp_path / "unbroken")


def test_a_killed_first_run_leaves_its_best_model(run, tmp_path):
    with pytest.raises(Killed):
        run("out", kill_at=1)
    assert spacy.load(tmp_path / "out/model-best").pipe_names == ["adacomp", "textcat"]


@pytest.mark.parametrize(
    ("writer", "name"),
    [
        ("pathlib.Path.write_bytes", CHECKPOINT_FILE),
        ("spacy.language.Language.to_disk", "model-last"),
        ("shutil.copyfile", "model-best"),
    ],
)
def test_a_full_disk_names_the_file(run, tmp_path, monkeypatch, writer, name):
    def full(*arguments, **keywords):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writer, full)
    with pytest.raises(OSError, match="No space left") as caught:
        run("out")
    assert name in str(caught.value)


def test_a_checkpoint_of_another_run_is_refused_and_kept(run, tmp_path):
    with pytest.raises(Killed):
        run("out", kill_at=2)
    checkpoint = tmp_path / "out" / CHECKPOINT_FILE
    saved = checkpoint.read_bytes()
    with pytest.raises(ValueError, match=r"differs from this one in training\.dropout\. To start"):
        run("out", dropout=0.5)
    write_corpus(tmp_path, skip=1)
    with pytest.raises(ValueError, match=r"differs from this one in .*train\.spacy"):
        run("out")
    assert checkpoint.read_bytes() == saved
    checkpoint.write_bytes(saved[:-9])
    with pytest.raises(ValueError, match=r"Cannot resume from .* truncated"):
        run("out")


def test_a_run_needs_a_seed_and_a_dev_corpus(run, tmp_path):
    with pytest.raises(ValueError, match=r"`training\.seed` must be a number"):
        run("out", seed=None)
    DocBin().to_disk(tmp_path / "dev.spacy")
    with pytest.raises(ValueError, match="dev corpus is missing or empty"):
        run("out")


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_the_command_resumes_in_a_new_process_after_sigkill(tmp_path, capsys):
    (corpus := tmp_path / "corpus").mkdir()
    write_corpus(corpus)
    (tmp_path / "tiny.cfg").write_text(CONFIG.replace("OPTIMIZER", ADAMW))
    (tmp_path / "kill.py").write_text(
        "import os, signal, spacy\n"
        "def kill(nlp, info):\n"
        "    if info['step'] == 8 and 'KILL' in os.environ:\n"
        "        os.kill(os.getpid(), signal.SIGKILL)\n"
        "spacy.registry.callbacks.register('kill', func=lambda: kill)\n"
    )

    def arguments(output):
        return [
            *("train", str(corpus), str(tmp_path / output), "--config", str(tmp_path / "tiny.cfg")),
            *("--code", str(tmp_path / "kill.py")),
        ]

    config = tmp_path / "tiny.cfg"
    config.write_text(config.read_text() + '\n[training.before_update]\n@callbacks = "kill"\n')
    command = [sys.executable, "-c", "from spacy_adacomp.cli.app import main; main()"]
    # One thread, as in this process: sums in another order round differently.
    environment = os.environ | {"KILL": "1", "OMP_NUM_THREADS": "1"}
    killed = subprocess.run(command + arguments("broken"), env=environment)
    assert killed.returncode == -signal.SIGKILL
    for output in "broken", "unbroken":
        app(arguments(output), standalone_mode=False)
    assert capsys.readouterr().out.count("Resuming from step 6") == 1
    assert contents(tmp_path / "broken") == contents(tmp_path / "unbroken")


def watch_batches(monkeypatch, kill_at=None):
    """The texts of each batch that is drawn from prepared arrays."""
    seen = []

    def watched(model, state, training, drop):
        if len(seen) == kill_at:
            raise Killed
        words, texts = training.batch.words, training.gold[TEXTS].bounds
        seen.append([" ".join(words[start:end]) for start, end in texts])
        return learn(model, state, training, drop)

    monkeypatch.setattr(resumable, "learn", watched)
    return seen


@pytest.fixture
def prepared(tmp_path):
    """The config of a reader that prepares arrays."""
    write_samples(SAMPLES, tmp_path / "texts" / "all")
    reader = {"@readers": "spacy_adacomp.TaughtCorpus.v1", "path": str(tmp_path / "texts")}
    return reader | {"repeats": {"all": 1.0}, "cache": str(tmp_path / "arrays")}


def test_each_epoch_has_every_prepared_text_and_the_model_learns(
    start, prepared, tmp_path, monkeypatch
):
    # A disguised stand-in changes the words by which a text is counted.
    monkeypatch.setattr("spacy_adacomp.heads.sentiment._DISGUISE_RATE", 0)
    seen = watch_batches(monkeypatch)
    nlp = start(reader=prepared, max_epochs=30, max_steps=0, eval_frequency=1000, alone=True)
    examples = list(spacy.training.Corpus(tmp_path / "dev.spacy")(nlp))
    before = nlp.evaluate(examples)["phrase_acc"]
    resumable.train(nlp, tmp_path / "out")
    counts = Counter(text for batch in seen for text in batch)
    assert len(counts) == len(SAMPLES) and set(counts.values()) == {30}
    assert nlp.evaluate(examples)["phrase_acc"] > before + 0.3
    assert nlp.meta["performance"]["adacomp_loss"] > 0


@pytest.mark.parametrize("max_epochs", [0, -1])
def test_a_run_on_prepared_arrays_resumes(start, prepared, tmp_path, monkeypatch, max_epochs):
    """The first run makes the arrays, and the others read them from the cache."""
    reader = prepared | {"respelling": 0.5, "punctuation": 0.5}

    def run(output, kill_at=None):
        seen = watch_batches(monkeypatch, kill_at)
        resumable.train(start(reader=reader, max_epochs=max_epochs, alone=True), tmp_path / output)
        return len(seen)

    assert run("unbroken") == 11
    with pytest.raises(Killed):
        run("broken", kill_at=5)
    assert run("broken") == 7
    assert contents(tmp_path / "broken") == contents(tmp_path / "unbroken")


@pytest.mark.parametrize("settings", [{"encoder": TOK2VEC}, {"accumulate_gradient": 2}])
def test_a_config_that_needs_docs_gets_them_from_the_same_reader(run, prepared, settings):
    nlp_updates = run("out", reader=prepared, alone=True, max_steps=2, **settings)
    assert nlp_updates >= 3
