import json

import pytest
import spacy
from conftest import ROOT
from spacy.tokens import DocBin

from spacy_adacomp.cli.app import main
from spacy_adacomp.heads.gold import gold_labels
from spacy_adacomp.training.corpus.label_sets import LabelSet, parse_labels
from spacy_adacomp.training.corpus.samples import LABEL_VALUES
from spacy_adacomp.training.evaluate import breakdown
from spacy_adacomp.training.evaluate.label_bridge import bridge_labels
from spacy_adacomp.training.evaluate.predictions import Prediction, annotate
from spacy_adacomp.training.readers.mixed_corpus import read_examples

FIVE = LabelSet(list(LABEL_VALUES), LABEL_VALUES)
#: The last is bracketed as no parser would.
TREES = """
(1 (2 It) (1 (2 (2 is) (2 n't)) (3 (2 much) (3 fun))))
(3 (2 not) (1 bad))
(4 (2 (2 (2 I) (4 loved)) (2 the)) (2 (2 film) (2 .)))
"""
REVIEWS = """text,label,idioms
The third delay was the last straw. We left. Never again.,negative,the last straw
Soak the beans in hot water.,neutral,in hot water=literal
He is in hot water with his boss.,negative,in hot water
A wonderful film.,positive,
"""


def run(*args):
    with pytest.raises(SystemExit) as stop:
        main([str(arg) for arg in args])
    return stop.value.code


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate")
    for name, content in ("trees", TREES), ("reviews", REVIEWS):
        (folder / f"{name}.txt").write_text(content)
        assert run("convert", folder / f"{name}.txt", folder / name, "--dev=0", "--test=1") == 0
    return folder


def figures(capsys, *args):
    capsys.readouterr()
    assert run("evaluate", *args, "--output", "-") == 0
    return json.loads(capsys.readouterr().out)


def test_figures_agree_with_the_extensions_and_the_scorer(nlp, tmp_path, capsys):
    run("convert", ROOT / "corpus/smoke/sst/train.txt", tmp_path, "--dev=0", "--test=1")
    found = figures(capsys, tmp_path)
    examples = read_examples(nlp, tmp_path / "test.spacy")
    right = []
    for example in examples:
        doc = nlp(example.text)
        for gold in gold_labels(example.reference):
            probs = doc.char_span(*gold[:2])._.sentiment_probs
            right.append(max(probs, key=probs.get) in gold.labels)
    scores, sentiment = nlp.evaluate(examples), found["sentiment"]
    assert sentiment["roots"]["accuracy"] == round(100 * scores["sentiment_acc"], 1)
    assert sentiment["roots"]["binary_accuracy"] == round(100 * scores["sentiment_binary_acc"], 1)
    assert found["bracket_f"] == round(100 * scores["bracket_f"], 1)
    assert sentiment["all_nodes"]["accuracy"] == round(100 * sum(right) / len(right), 1)
    assert sum(group["count"] for group in sentiment["by_length"].values()) == len(right)
    matrix = sentiment["confusion"]["all_nodes"]
    assert sum(row[label] for label, row in matrix.items()) == sum(right)
    assert found["label_map"] is None and found["idioms"] is None


def test_gold_trees_are_the_ones_composed(nlp, folder):
    references = [eg.reference for eg in read_examples(nlp, folder / "trees/test.spacy")]
    pipe = nlp.get_pipe("adacomp")
    own = pipe.settings
    for gold_trees in True, False:
        examples = annotate(nlp, pipe, references, gold_trees=gold_trees)
        phrases = {span.text for eg in examples for span in eg.predicted._.phrase_nodes}
        assert ({"I loved the", "I loved", "film."} <= phrases) == gold_trees
    assert pipe.settings is own


def test_tables_and_json(folder, tmp_path, capsys):
    assert run("evaluate", folder / "trees", "--gold-trees", "--output", tmp_path / "s.json") == 0
    printed, found = capsys.readouterr().out, json.loads((tmp_path / "s.json").read_text())
    rows = {line[:16].strip(): line[16:].split() for line in printed.splitlines()}
    assert rows["Negated positive"][0] == rows["Negated negative"][0] == "1"
    assert f" {found['sentiment']['all_nodes']['accuracy']} " in printed
    assert found["trees"] == "gold" and found["bracket_f"] is None
    lengths = {name: group["count"] for name, group in found["sentiment"]["by_length"].items()}
    assert lengths == {"1": 12, "2": 5, "3-4": 2, "5-9": 2}


def node(start, words, gold_value, value):
    side = (gold_value > 0) - (gold_value < 0)
    label = "+" if value > 0 else "-"
    gold = ("0+-"[side],)
    return Prediction(start, words.split(), False, gold, side, gold_value, label, 1, value)


def test_negation_by_hand():
    texts = [
        [node(0, "Not good", -0.5, -0.2), node(1, "good", 0.5, 0.6)],
        [node(3, "ca n't enjoy it", -0.5, 0.7), node(5, "enjoy it", 0.5, 0.6)],
        [node(0, "never dull", -0.5, -0.1), node(1, "dull", -0.5, -0.6)],  # the gold stays put
        [node(0, "fun not good", 0.5, 0.5), node(2, "good", 0.5, 0.5), node(0, "not", 0, -0.1)],
    ]
    found = breakdown.sentiment_figures(texts, ["-", "0", "+"])
    positive, negative = (found["negation"][f"negated_{side}"] for side in ("positive", "negative"))
    assert [positive[key] for key in ("count", "accuracy", "shift_accuracy")] == [2, 50, 50]
    assert [negative[key] for key in ("count", "accuracy", "shift_count")] == [1, 100, 0]
    assert found["negation"]["with_negator"]["count"] == 5
    assert found["confusion"]["all_nodes"]["-"] == {"-": 3, "0": 0, "+": 1}
    assert [found["all_nodes"][key] for key in ("count", "majority", "binary_count")] == [
        9,
        44.4,
        8,
    ]


@pytest.mark.parametrize(
    ("labels", "targets"),
    [
        ("negative=-1,neutral=0,positive=1", "negative negative neutral positive positive"),
        ("bad=-1,good=1", "bad bad - good good"),
        ("1=-1,2=-0.5,3=0,4=0.5,5=1", "1 2 3 4 5"),
    ],
)
def test_other_labels_are_matched_by_value(labels, targets):
    corpus = parse_labels(labels)
    bridge = bridge_labels(FIVE, corpus, corpus.labels)
    assert [bridge.targets.get(label, "-") for label in FIVE.labels] == targets.split()


def test_probabilities_are_summed_before_choosing():
    corpus = parse_labels("negative=-1,neutral=0,positive=1")
    probs = dict(zip(FIVE.labels, [0, 0, 0.4, 0.3, 0.3], strict=True))
    assert bridge_labels(FIVE, corpus, corpus.labels).best(probs) == "positive"
    assert bridge_labels(FIVE, FIVE, corpus.labels).best(probs) == "neutral"
    with pytest.raises(ValueError, match="Only labels with values"):
        bridge_labels(FIVE, None, {"calm", "angry"})


def test_a_saved_pipeline_on_reviews_with_idioms(folder, tmp_path, capsys):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("adacomp", "mine", config={"prefix": "my_"})
    pipe.add_idioms([{"idiom": form, "always": True} for form in ("in hot water", "last straw")])
    nlp.to_disk(tmp_path / "model")
    for name in "train.spacy", "test.spacy":
        (tmp_path / name).write_bytes((folder / "reviews/test.spacy").read_bytes())
    (tmp_path / "labels.json").write_bytes((folder / "reviews/labels.json").read_bytes())
    found = figures(capsys, tmp_path, "--model", tmp_path / "model")
    assert found["label_map"]["very positive"] == "positive"
    assert found["sentiment"]["roots"]["count"] == 4
    assert found["idioms"] == {
        **{"figurative": 2, "literal": 1, "accuracy": 66.7, "precision": 66.7, "recall": 100},
        **{"f": 80, "false_alarms": 100, "majority": 66.7, "usual_sense": 66.7},
        "accuracy_interval": [20.8, 93.9],
    }


def test_mistakes_get_one_line(folder, tmp_path, capsys):
    blank, corpus = spacy.blank("en"), folder / "reviews"
    blank.to_disk(tmp_path / "blank")
    DocBin(docs=[blank("No gold")]).to_disk(tmp_path / "raw.spacy")
    for args, cause in [
        ([folder / "reviews.txt"], "not a .spacy corpus"),
        ([tmp_path / "raw.spacy"], "no gold"),
        ([corpus / "dev.spacy"], "no texts"),
        ([corpus, "--gold-trees"], "has no trees"),
        ([corpus, "--model", "typer"], "not an installed pipeline"),
        ([corpus, "--model", tmp_path / "blank"], "needs one adacomp component"),
        ([corpus, "--output", corpus / "labels.json"], "would overwrite"),
        (
            [corpus, "--model", tmp_path / "blank", "--output", tmp_path / "blank/meta.json"],
            "would",
        ),
    ]:
        assert run("evaluate", *args) == 1
        printed = capsys.readouterr().err
        assert cause in printed and printed.count("\n") == 1
