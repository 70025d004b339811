"""Targets from users' files, through `convert`, `train` and `evaluate`."""

import json
from pathlib import Path

import pytest
import spacy
from research import command  # noqa: F401
from spacy.vocab import Vocab
from toy_targets import TEXT, trained

from spacy_adacomp.training.corpus.user_corpus import read_docs

# ruff: noqa: F811

TABLE = f"text,targets\n{TEXT},tea=positive; side salad=Negative\nWe sat down.,\n"
JSONL = (
    json.dumps(
        {
            "text": TEXT,
            "targets": [
                {"start": 4, "end": 7, "label": "pos"},
                {"text": "side salad", "label": "negative"},
            ],
        }
    )
    + '\n{"text": "We sat down.", "targets": []}\n'
)
XML_2014 = f"""<?xml version="1.0" encoding="UTF-8"?>
<sentences>
  <sentence><text>{TEXT}</text><aspectTerms>
    <aspectTerm term="tea" polarity="positive" from="4" to="7"/>
    <aspectTerm term="side salad" polarity="negative" from="29" to="39"/>
  </aspectTerms></sentence>
  <sentence><text>We sat down.</text></sentence>
</sentences>
"""
XML_2016 = f"""<Reviews><Review><sentences>
  <sentence><text>{TEXT}</text><Opinions>
    <Opinion target="tea" category="A" polarity="positive" from="4" to="7"/>
    <Opinion target="tea" category="B" polarity="positive" from="4" to="7"/>
    <Opinion target="side salad" polarity="negative" from="29" to="39"/>
    <Opinion target="NULL" polarity="negative" from="0" to="0"/>
  </Opinions></sentence>
  <sentence><text>We sat down.</text></sentence>
  <sentence OutOfScope="TRUE"><text>The bus was late.</text></sentence>
</sentences></Review></Reviews>
"""


@pytest.fixture
def convert(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def convert(content, *options, encoding="utf-8"):
        Path("input").write_text(content, encoding=encoding)
        return command("convert", "input", "corpus", *(options or ("--dev", 0, "--test", 1)))

    return convert


def gold(key):
    docs = read_docs(Path("corpus/test.spacy"), Vocab())
    return sorted((span.text, span.label_) for doc in docs for span in doc.spans.get(key, ()))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("content", [TABLE, JSONL, XML_2014, XML_2016], ids=range(4))
def test_every_format_gives_the_same_gold(convert, content, encoding):
    status, _, errors = convert(content, encoding=encoding)
    assert status == 0, errors
    assert gold("gold_targets") == [("side salad", "negative"), ("tea", "positive")]
    assert gold("gold_aspects") == [
        (TEXT, "marked"),
        ("We sat down.", "marked"),
        ("side salad", "aspect"),
        ("tea", "aspect"),
    ]


def test_beside_labels_an_empty_cell_says_nothing_of_aspects(convert):
    table = "text,label,about\nFine tea.,positive,tea=conflict\nBad soup.,negative,\n"
    assert convert(table, "--target-column", "about", "--dev", 0, "--test", 1)[0] == 0
    assert gold("gold_targets") == []
    assert gold("gold_aspects") == [("Fine tea.", "marked"), ("tea", "aspect")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE.replace("=positive", ""), "line 2: the target 'tea' has no label"),
        (TABLE.replace("=positive", "=tasty"), "line 2: a target is negative"),
        (TABLE.replace("tea=", "soup="), "line 2: 'soup' is not in the text"),
        (XML_2014.replace('"4"', '"5"'), "line 3: 5 to 7 is 'ea'"),
        (XML_2014[:-30], "broken XML"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>\n<sentences/>', "DOCTYPE"),
        ('<?xml version="1.0"?><feed/>', "marks no targets"),
    ],
    ids=range(7),
)
def test_bad_targets_are_refused(convert, content, message):
    status, _, errors = convert(content)
    assert status == 1 and message in errors
    assert not Path("corpus").exists()


def test_evaluate_scores_targets_and_aspects(convert, command):
    trained().to_disk("toy")
    convert(f"text,targets\n{TEXT},tea=positive; salad=positive\n")
    _, printed, _ = command("evaluate", "corpus", "--model", "toy", "--output", "scores.json")
    figures = json.loads(Path("scores.json").read_text())
    assert figures["targets"]["count"] == 2 and figures["targets"]["accuracy"] == 50
    assert figures["targets"]["confusion"] == {
        "positive": {"negative": 1, "neutral": 0, "positive": 1}
    }
    assert figures["aspects"] == {"count": 2, "precision": 50, "recall": 50, "f": 50}
    assert "Targets" in printed and "Aspects" in printed


THINGS = "screen", "battery", "kettle", "lamp", "toaster", "blender", "radio", "heater"
BRIEF = "--training.max_epochs", 40, "--training.optimizer.learn_rate", 0.002


def test_training_on_targets_alone_changes_the_bundled_head(convert, command, nlp):
    rows = [
        f"The {thing} is {colour}.,{thing}={side}"
        for thing in THINGS
        for colour, side in (("red", "negative"), ("blue", "positive"))
    ]
    convert("\n".join(["text,targets", *rows]), "--dev", 0.2, "--test", 0)
    status, _, errors = command("train", "corpus", "model", *BRIEF)
    assert status == 0, errors
    tuned, texts = spacy.load("model/model-last"), ["The fan is red.", "The fan is blue."]
    assert [doc[1]._.target_label for doc in tuned.pipe(texts)] == ["negative", "positive"]
    assert [doc[1]._.target_label for doc in nlp.pipe(texts)] != ["negative", "positive"]
    assert tuned.get_pipe("adacomp").labels == nlp.get_pipe("adacomp").labels


def test_training_on_other_labels_keeps_the_heads_working(convert, command, nlp):
    texts = [f"The {thing} is {word}." for thing in THINGS for word in ("great", "awful")]
    rows = [f"{text},{'kitchen' if 'er is' in text else 'other'}" for text in texts]
    convert("\n".join(["text,label", *rows]), "--dev", 0.2, "--test", 0)
    status, _, errors = command("train", "corpus", "model", *BRIEF)
    assert status == 0, errors

    def aspects(nlp):
        docs = nlp.pipe([*texts, "The soup was lovely, but the service was slow."])
        return [(span.text, span._.target_label) for doc in docs for span in doc._.aspects]

    before, after = aspects(nlp), aspects(spacy.load("model/model-last"))
    assert len(set(before) & set(after)) >= 0.9 * len(set(before)) >= 10
