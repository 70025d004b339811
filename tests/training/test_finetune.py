"""Adapting the bundled model, by the commands and the code of docs/finetuning.md."""

import csv
import os
import re
import shlex
import subprocess
import sys
import zipfile
from collections import Counter
from itertools import product

import numpy as np
import pytest
import spacy
import srsly
from conftest import ROOT, make_nlp
from spacy.cli.package import get_third_party_dependencies
from spacy.language import Language
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.util import load_config

from scripts.measure.adaptation import EDITORIALS, compare, write_editorials
from spacy_adacomp.cli.app import main
from spacy_adacomp.cli.train import FINETUNE_CONFIG
from spacy_adacomp.heads.gold import BRACKETS_KEY, USES_KEY
from spacy_adacomp.sentiment_scale import label_shares
from spacy_adacomp.training.corpus.samples import LABEL_VALUES, Labelled, Sample, Use
from spacy_adacomp.training.readers.rehearsal import RehearsalCorpus

PAGE = (ROOT / "docs" / "finetuning.md").read_text()
SMOKE = ROOT / "corpus" / "smoke"
THINGS = "kettle", "lamp", "toaster", "blender", "radio", "heater"
GOOD, BAD = "The food was wonderful.", "The food was terrible."


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, flags=re.DOTALL)


def adacomp(*arguments):
    """Run the command in this process, and return its exit status."""
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code


def write_docs(path, samples):
    nlp = spacy.blank("en")
    path.parent.mkdir(parents=True, exist_ok=True)
    DocBin(docs=[sample.to_doc(nlp) for sample in samples]).to_disk(path)
    return path


def relabelled(samples, **settings):
    nlp = make_nlp()
    examples = [Example(nlp.make_doc(sample.text), sample.to_doc(nlp)) for sample in samples]
    nlp.get_pipe("adacomp").initialize(lambda: examples, keep_weights=True, **settings)
    return nlp


def structure(doc):
    return [p.text for p in doc._.phrase_nodes], [s._.idiomaticity for s in doc._.idiom_candidates]


def test_the_three_commands_give_an_installed_pipeline(tmp_path):
    verdicts = {1: "is awful. Avoid.", 3: "came in a box.", 5: "is superb, and a joy to use."}
    with (tmp_path / "reviews.csv").open("w", newline="") as file:
        file.write(blocks("csv")[0])
        rows = [(f"The {t} {words}", n) for t, (n, words) in product(THINGS, verdicts.items())]
        csv.writer(file).writerows(rows)
    site = tmp_path / "site"
    env = os.environ | {"PIP_TARGET": str(site), "PIP_NO_DEPS": "1", "PIP_NO_INDEX": "1"}
    env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), env["PATH"]])
    commands = blocks("sh")[0].splitlines()
    assert len(commands) == 3
    for command in commands:
        subprocess.run(shlex.split(command), cwd=tmp_path, env=env, check=True)

    env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(site), env.get("PYTHONPATH")]))
    code = blocks("python")[0] + "print(nlp('The fan is superb.')._.sentiment_label)"
    printed = subprocess.check_output([sys.executable, "-c", code], env=env, text=True).split()
    assert printed[0] in "135" and printed[-1] == "5"
    (wheel,) = (tmp_path / "model").glob("*.whl")
    metadata = zipfile.ZipFile(wheel).read("en_reviews-1.0.0.dist-info/METADATA").decode()
    assert re.search(r"Requires-Dist: spacy.adacomp", metadata)
    performance = srsly.read_json(tmp_path / "model/model-best/meta.json")["performance"]
    assert "sentiment_acc" in performance and "idiom_acc" not in performance


def test_spacy_package_finds_that_a_pipeline_requires_us(nlp):
    (requirement,) = get_third_party_dependencies(nlp.config)
    assert re.match(r"spacy.adacomp>=", requirement)


def test_the_python_example(capsys):
    exec(blocks("python")[1], {})
    assert capsys.readouterr().out == "1.0\n"


def test_fine_tuning_learns_what_the_bundled_model_cannot_know(tmp_path, nlp):
    samples = [
        Sample(f"The {thing} is {colour}.").label(label)
        for thing, (colour, label) in product(THINGS, {"teal": "sold", "ochre": "kept"}.items())
    ]
    corpus = tmp_path / r"my\corpus"  # two folders on Windows, and one elsewhere
    write_docs(corpus / "train.spacy", samples[:-4])
    dev = write_docs(corpus / "dev.spacy", samples[-4:])
    overrides = "--training.max_epochs", 40, "--training.optimizer.learn_rate=0.001"
    assert adacomp("train", corpus, tmp_path / "out", *overrides) == 0
    tuned = spacy.load(tmp_path / "out/model-best")
    for sample in samples[-4:]:
        probs = tuned(sample.text)._.sentiment_probs
        assert probs[sample.labels[0][2]] > 0.9
    assert compare(tuned, dev)["accuracy"]["after"] == 100
    assert tuned("When the lamp broke, that was the last straw.")._.sentiment is None
    lines = (ROOT / "corpus/idioms/uses-1.tsv").read_text(encoding="utf-8").splitlines()
    texts = [re.sub(r"[\[\]]", "", line.split("\t")[-1]) for line in lines[1::11]]
    before, after = (np.array([len(d._.idioms) for d in each.pipe(texts)]) for each in (nlp, tuned))
    assert (before == after).mean() > 0.9 and 0.3 < after.mean() < 0.7


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ([-1, 0, 1], [[1, 1, 0, 0, 0], [0, 0, 1, 0, 0], [0, 0, 0, 1, 1]]),
        ([1, 0], [[0, 0, 0.5, 1, 1], [1, 1, 0.5, 0, 0]]),
        ([1, 2, 3, 4, 5], np.eye(5)),
    ],
)
def test_each_old_label_goes_to_the_nearest_new_one(new, expected):
    assert np.array_equal(label_shares(list(LABEL_VALUES.values()), new), expected)


@pytest.mark.parametrize("count", [2, 3, 5, 10])
def test_new_labels_start_from_the_old_and_nothing_else_changes(nlp, count):
    values = {f"{n} stars": 2 * n / (count - 1) - 1 for n in reversed(range(count))}
    labels = {"labels": list(values), "label_values": values}
    tuned = relabelled([Sample("Fine.").label("0 stars")], labels=labels)
    assert tuned.get_pipe("adacomp").labels == tuple(values)
    for text in GOOD, BAD:
        before, after = nlp(text)._.sentiment, tuned(text)._.sentiment
        assert before * after > 0 and after == pytest.approx(before, abs=0.2 if count > 3 else 0.6)
    text = "He let the cat out of the bag at last."
    assert structure(tuned(text)) == structure(nlp(text))


@pytest.mark.parametrize("names", [("a", "b"), ("b", "a")])
def test_labels_without_values_are_placed_by_their_texts(names):
    tuned = relabelled([Sample("A superb film.").label(names[0]), Sample("Awful.").label(names[1])])
    assert (tuned(GOOD)._.sentiment_label, tuned(BAD)._.sentiment_label) == names


def test_the_same_labels_or_none_keep_the_classifier(nlp):
    use = Sample("It was the last straw.", uses=[Use(7, 21, "figurative", "the last straw")])
    for tuned in relabelled([use]), relabelled([use], labels=sorted(LABEL_VALUES)):
        assert tuned(GOOD)._.sentiment_probs == nlp(GOOD)._.sentiment_probs


def test_rehearsal_adds_the_models_own_trees_and_verdicts(tmp_path):
    text = "The delay was the last straw. We left the old hotel."
    nlp = make_nlp(prefix="my_")
    nlp.get_pipe("adacomp").add_idioms([{"idiom": "the last straw", "always": True}])
    nodes = [span.text for span in nlp(text)._.my_phrase_nodes]
    crossing = Labelled(0, text.index(" last"), "negative")  # it cuts the idiom, which is a node
    samples = [
        Sample(text).label("negative"),
        Sample(text, labels=[crossing], uses=[Use(18, 28, "literal", "last straw")]),
        Sample(text, brackets=[(0, 9, "")]),
    ]
    corpus = RehearsalCorpus(write_docs(tmp_path / "train.spacy", samples), phrase_weight=0)
    references = [example.reference for example in corpus(nlp)]
    plain, partial, treed = sorted(
        references,
        key=lambda doc: -sum(len(span) for span in doc.spans.get("gold_sentiment", ())),
    )

    def texts(doc, key):
        return [span.text for span in doc.spans[key]]

    assert texts(plain, BRACKETS_KEY) == nodes
    assert [(s.text, s.label_) for s in plain.spans[USES_KEY]] == [("the last straw", "figurative")]
    assert "the last straw" in set(nodes) - set(texts(partial, BRACKETS_KEY))
    assert [(s.text, s.label_) for s in partial.spans[USES_KEY]] == [("last straw", "literal")]
    assert texts(treed, BRACKETS_KEY) == ["The delay"]
    assert {id(example.reference) for example in corpus(nlp)} == set(map(id, references))


def test_rehearsal_evens_out_labels_and_keeps_phrase_scores_under_the_new_ones(tmp_path):
    text = "The food was terrible, but the view was wonderful and we stayed on."
    samples = [Sample(text).label(stars) for stars in "55551"]
    corpus = RehearsalCorpus(write_docs(tmp_path / "train.spacy", samples), balance=1)
    nlp = make_nlp()
    nlp.get_pipe("adacomp").initialize(
        lambda: corpus(nlp), keep_weights=True, label_values={"1": -1, "5": 1}
    )
    totals = Counter()
    for example in corpus(nlp):
        group = example.reference.spans["gold_sentiment"]
        for span, weight in zip(group, group.attrs["weights"], strict=True):
            totals[span.text, span.label_] += weight
    assert totals[text, "1"] == totals[text, "5"] == pytest.approx(2.5)
    assert totals["terrible", "1"] > 5 * totals["terrible", "5"]
    assert totals["wonderful", "5"] > 5 * totals["wonderful", "1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["corpus", "out"], "train.spacy has no gold"),
        (["corpus/train.spacy", "out"], "CORPUS_DIR must be a folder"),
        (["corpus", "corpus/train.spacy"], "OUTPUT_DIR must be a folder"),
        ([".", "out"], "train.spacy: No such file"),
        (["corpus", "out", "--package", "my-reviews"], "name must be a letter"),
        (["corpus", "out", "--package", "a", "--package-version", "new"], "version must be like"),
        (["corpus", "out", "--config", "absent.cfg"], "absent.cfg"),
        (["corpus", "out", "--training.max_epoch", "2"], "--training.max_epoch is not an option"),
        (["corpus", "out", "--epochs", "2"], "--epochs is not an option"),
        (["corpus", "out", "--gpu-id", "99"], "GPU"),
    ],
)
def test_mistakes_are_named_before_training(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_docs(tmp_path / "corpus/train.spacy", [Sample("No label here.")])
    assert adacomp("train", *arguments) != 0
    assert message in "".join(capsys.readouterr())
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["corpus/train.spacy", "corpus/labels.json", "start/meta.json"])
def test_a_damaged_input_is_named(tmp_path, monkeypatch, capsys, name):
    monkeypatch.chdir(tmp_path)
    write_docs(tmp_path / "corpus/train.spacy", [Sample(GOOD).label("positive")])
    options = []
    if name.startswith("start"):
        spacy.blank("en").to_disk("start")
        config = load_config(FINETUNE_CONFIG)
        config["components"]["adacomp"] = {"source": "start"}
        config.to_disk("mine.cfg")
        options = ["--config", "mine.cfg"]
    (tmp_path / name).write_text("{")
    assert adacomp("train", "corpus", "out", *options) == 1
    assert os.path.normpath(name) in capsys.readouterr().err


def test_no_command_gives_the_tokeniser_a_long_run_of_marks(tmp_path, monkeypatch):
    """It takes quadratic time on one."""
    lengths, make_doc = [], Language.make_doc

    def watched(nlp, text):
        lengths.append(len(text))
        return make_doc(nlp, text)

    monkeypatch.setattr(Language, "make_doc", watched)
    monkeypatch.chdir(tmp_path)
    rows = [f"The {thing} {'!' * 300},{1 + 4 * (n % 2)}" for n, thing in enumerate(THINGS)]
    (tmp_path / "in.csv").write_text("\n".join(["text,stars", *rows]))
    assert adacomp("convert", "in.csv", "corpus") == 0
    assert adacomp("train", "corpus", "out", "--training.max_epochs", 1) == 0
    assert adacomp("evaluate", "corpus") == 0
    assert 0 < max(lengths) < 100


def test_the_editorials_are_cut_in_two(tmp_path):
    (tmp_path / "vader").mkdir()
    rows = [
        "1\t-0.5\tA &amp; B.",
        "2\t-2.1\tC, D.",
        "3\t0.55\tIt is wonderful.",
        "4\t0\tIt is May.",
    ]
    (tmp_path / EDITORIALS).write_text("\r\n".join(rows))
    write_editorials(tmp_path, tmp_path)
    first = (tmp_path / "first-half.csv").read_text()
    assert first == 'text,label\nA & B.,neutral\n"C, D.",negative\n'
    values = {"negative": -1, "neutral": 0, "positive": 1}
    backwards = relabelled([Sample("A.").label("neutral")], label_values=values)
    backwards.get_pipe("adacomp").ready().shim.network.classifier.weight.data *= -1
    table = compare(backwards, tmp_path / "second-half.spacy")
    assert table["binary"] == {"before": 100, "after": 0}
    assert table["commonest_label"] == {"before": 50, "after": 50}
